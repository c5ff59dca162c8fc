from collections.abc import Callable

from task import Task, serve
from vowpalwabbit import Example, Workspace


def prepare(task: Task) -> Callable[[], list[int]]:
    binary = task.classes == 2
    # The default 18 bits are too few for pairs of categories, or for 40 classes.
    options = f"--quiet -b 22 --random_seed {task.seed} {task.learner}"
    model = Workspace(options if binary else f"{options} --oaa {task.classes}")
    labelled = [f"{2 * label - 1 if binary else label + 1} {row}" for row, label in zip(task.rows, task.labels)]
    read = Example.get_simplelabel_prediction if binary else Example.get_multiclass_prediction

    def learn(line: str) -> float:
        """Gives the prediction made before learning, from one parse: faster than `predict` and then `learn`."""
        example = model.parse(line)
        model.learn(example)
        prediction = read(example)
        model.finish_example(example)
        return prediction

    def predict_ahead(due: int, row: str) -> float:
        prediction = model.predict(row)
        if due >= 0:
            model.learn(labelled[due])
        return prediction

    def play() -> list[int]:
        if task.delay:
            predictions = [predict_ahead(due, row) for due, row in enumerate(task.rows, -task.delay)]
        else:
            predictions = map(learn, labelled)
        return [int(prediction > 0) if binary else prediction - 1 for prediction in predictions]

    return play


serve(prepare)
