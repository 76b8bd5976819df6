package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** The latest run of a journal, as `headwater tail` gives it. That refuses a feed out of order. */
final class Journal {
  static final String COMMAND = System.getProperty("headwater.command");

  record Result(String id, JsonNode row, List<JsonNode> inputs, JsonNode steps) {
    String ancestry() {
      return row.get("_ancestry").asText();
    }

    /** The ids that the cited inputs have in their own rows. */
    Set<String> cited() {
      return inputs.stream()
          .map(input -> input.get("row").get("id").asText())
          .collect(Collectors.toCollection(TreeSet::new));
    }

    Set<String> truth() {
      return new TreeSet<>(List.of(row.get("inputs").asText().split(",")));
    }

    List<String> views() {
      return steps.findValuesAsText("view");
    }

    String caveats() {
      return steps.findValuesAsText("operator") + " " + steps.findValuesAsText("reason");
    }
  }

  final List<JsonNode> events = new ArrayList<>();
  final Map<String, List<Result>> results = new TreeMap<>();

  /** How many inputs were live after each result. */
  final List<Integer> liveCounts = new ArrayList<>();

  int announcedTwice;

  Journal(Path directory) throws Exception {
    Process tail =
        new ProcessBuilder(COMMAND, "tail", directory.toString(), "--format", "jsonl")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Map<String, JsonNode> live = new HashMap<>();
    Set<String> announced = new HashSet<>();
    ObjectMapper json = new ObjectMapper();
    for (String line :
        (Iterable<String>) tail.inputReader(StandardCharsets.UTF_8).lines()::iterator) {
      JsonNode event = json.readTree(line);
      switch (event.get("event").asText()) {
        case "input" -> {
          live.put(event.get("id").asText(), event);
          announcedTwice += announced.add(event.get("id").asText()) ? 0 : 1;
        }
        case "expired" -> live.remove(event.get("id").asText());
        case "result" -> add(event, live);
        default -> events.add(event);
      }
    }
    tail.waitFor();
  }

  private void add(JsonNode event, Map<String, JsonNode> live) {
    List<JsonNode> inputs = new ArrayList<>();
    event.get("inputs").forEach(id -> inputs.add(Objects.requireNonNull(live.get(id.asText()))));
    Result result =
        new Result(event.get("id").asText(), event.get("row"), inputs, event.path("steps"));
    results.computeIfAbsent(result.id().split(":")[0], name -> new ArrayList<>()).add(result);
    liveCounts.add(live.size());
  }

  List<Result> of(String output) {
    assertThat(results).containsKey(output);
    return results.get(output);
  }

  List<JsonNode> eventsOf(String kind) {
    return events.stream().filter(event -> event.get("event").asText().equals(kind)).toList();
  }

  void assertWhole() {
    assertThat(eventsOf("end")).hasSize(1);
    assertThat(eventsOf("missing")).isEmpty();
    assertThat(eventsOf("gap")).isEmpty();
  }

  /** No explanation claims more than is so, and none promises less than `worst`. */
  void assertExplained(String output, String worst) {
    List<String> words = List.of("exact", "superset", "partial");
    for (Result result : of(output)) {
      String about = result.id() + " " + result.row() + " " + result.caveats();
      assertThat(result.ancestry()).as(about).isIn(words.subList(0, words.indexOf(worst) + 1));
      switch (result.ancestry()) {
        case "exact" -> assertThat(result.cited()).as(about).isEqualTo(result.truth());
        case "superset" -> assertThat(result.cited()).as(about).containsAll(result.truth());
        default -> assertThat(result.views()).as(about).contains("_caveat");
      }
    }
  }
}
