import com.google.gson.Gson;
import com.yahoo.labs.samoa.instances.Attribute;
import com.yahoo.labs.samoa.instances.DenseInstance;
import com.yahoo.labs.samoa.instances.Instance;
import com.yahoo.labs.samoa.instances.Instances;
import com.yahoo.labs.samoa.instances.InstancesHeader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;

/** The Java side of `Task` and `Outcome` in ../peers.ts. The learner is named as on MOA's command line. */
public class RunMoa {
  record Task(
      String learner, List<Map<String, Object>> rows, int[] labels, int classes, int delay, int seed, int passes) {}

  record Outcome(int[] predicted, double[] seconds) {}

  public static void main(String[] args) throws Exception {
    Gson gson = new Gson();
    Task task = gson.fromJson(new InputStreamReader(System.in, StandardCharsets.UTF_8), Task.class);
    InstancesHeader header = header(task);
    Instance[] rows =
        IntStream.range(0, task.labels.length)
            .mapToObj(i -> instance(header, task.rows.get(i), task.labels[i]))
            .toArray(Instance[]::new);

    Outcome outcome = new Outcome(new int[rows.length], new double[task.passes]);
    for (int pass = 0; pass < task.passes; pass++) {
      Classifier model =
          (Classifier) ClassOption.cliStringToObject("moa.classifiers." + task.learner, Classifier.class, null);
      model.setRandomSeed(task.seed);
      model.setModelContext(header);
      model.prepareForUse();
      long start = System.nanoTime();
      for (int i = 0; i < rows.length; i++) {
        outcome.predicted[i] = Utils.maxIndex(model.getVotesForInstance(rows[i]));
        if (i >= task.delay) model.trainOnInstance(rows[i - task.delay]);
      }
      outcome.seconds[pass] = (System.nanoTime() - start) / 1e9;
    }
    System.out.println(gson.toJson(outcome));
  }

  /** MOA needs every input, category and class in advance. */
  static InstancesHeader header(Task task) {
    Map<String, Set<String>> categories = new LinkedHashMap<>();
    for (Map<String, Object> row : task.rows) {
      row.forEach(
          (name, value) -> {
            Set<String> seen = categories.computeIfAbsent(name, key -> new LinkedHashSet<>());
            if (value instanceof String category) seen.add(category);
          });
    }
    List<Attribute> attributes = new ArrayList<>();
    categories.forEach(
        (name, seen) -> attributes.add(seen.isEmpty() ? new Attribute(name) : new Attribute(name, List.copyOf(seen))));
    attributes.add(new Attribute("label", IntStream.range(0, task.classes).mapToObj(String::valueOf).toList()));
    InstancesHeader header = new InstancesHeader(new Instances("case", attributes, 0));
    header.setClassIndex(attributes.size() - 1);
    return header;
  }

  static Instance instance(InstancesHeader header, Map<String, Object> row, int label) {
    double[] values = new double[header.numAttributes()];
    for (int column = 0; column < header.classIndex(); column++) {
      Attribute attribute = header.attribute(column);
      Object value = row.get(attribute.name());
      if (value instanceof String category) values[column] = attribute.indexOfValue(category);
      else values[column] = value instanceof Double number ? number : Double.NaN;
    }
    values[header.classIndex()] = label;
    Instance instance = new DenseInstance(1, values);
    instance.setDataset(header);
    return instance;
  }
}
