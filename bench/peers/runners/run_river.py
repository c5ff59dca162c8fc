from collections.abc import Callable

from river import base, compose, ensemble, forest, linear_model, multiclass, preprocessing, tree
from task import Task, serve


def logistic(task: Task, categories: list[str]) -> base.Classifier:
    inputs = preprocessing.StandardScaler()
    if categories:
        one_hot = compose.SelectType(str) | preprocessing.OneHotEncoder(drop_zeros=True)
        inputs = (compose.Discard(*categories) | inputs) + one_hot
    model = linear_model.LogisticRegression()
    return inputs | (model if task.classes == 2 else multiclass.OneVsRestClassifier(model))


def adaptive_tree(task: Task, categories: list[str]) -> base.Classifier:
    return tree.HoeffdingAdaptiveTreeClassifier(nominal_attributes=categories, seed=task.seed)


def random_forest(task: Task, categories: list[str]) -> base.Classifier:
    return forest.ARFClassifier(nominal_attributes=categories, seed=task.seed)


def random_patches(task: Task, categories: list[str]) -> base.Classifier:
    # SRP's default tree, told which inputs are categories.
    member = tree.HoeffdingTreeClassifier(grace_period=50, delta=0.01, nominal_attributes=categories)
    return ensemble.SRPClassifier(member, seed=task.seed)


LEARNERS = {"logistic": logistic, "hat": adaptive_tree, "arf": random_forest, "srp": random_patches}


def prepare(task: Task) -> Callable[[], list[int]]:
    categories = sorted({name for row in task.rows for name, value in row.items() if isinstance(value, str)})
    model = LEARNERS[task.learner](task, categories)

    def play() -> list[int]:
        predicted = []
        for due, row in enumerate(task.rows, -task.delay):
            label = model.predict_one(row)
            predicted.append(-1 if label is None else int(label))
            if due >= 0:
                model.learn_one(task.rows[due], task.labels[due])
        return predicted

    return play


serve(prepare)
