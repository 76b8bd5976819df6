package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs a broker, whose URL `./dev test flink` gives in the property headwater.kafka. */
class KafkaTest {
  private static final String BROKER =
      URI.create(System.getProperty("headwater.kafka")).getAuthority();

  /** A message is the ids of one or two events. */
  private static final class Events extends AbstractDeserializationSchema<Event> {
    @Override
    public Event deserialize(byte[] message) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deserialize(byte[] message, Collector<Event> out) {
      for (String id : new String(message, StandardCharsets.UTF_8).split(" ")) {
        out.collect(Event.numbered(Long.parseLong(id)));
      }
    }
  }

  @Test
  void namesInputsByPartitionAndOffset(@TempDir Path folder) throws Exception {
    String topic = "events-" + UUID.randomUUID();
    Map<String, Object> settings = Map.of("bootstrap.servers", BROKER);
    Map<String, String> idsByEvent = new HashMap<>();
    try (Admin admin = Admin.create(settings);
        var producer =
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      admin.createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all().get();
      for (int id = 0; id < 60; id++) {
        RecordMetadata sent =
            producer
                .send(new ProducerRecord<>(topic, id % 3, null, id == 7 ? "7 1000" : "" + id))
                .get();
        idsByEvent.put(
            "" + id, "events" + (id % 3 == 0 ? "" : "." + sent.partition()) + ":" + sent.offset());
      }
    }

    Jobs jobs = new Jobs(folder).withCheckpoints().withRestarts(1).failingAt(40L);
    StreamExecutionEnvironment env = jobs.traced();
    KafkaSource<Event> source =
        KafkaSource.<Event>builder()
            .setBootstrapServers(BROKER)
            .setTopics(topic)
            .setBounded(OffsetsInitializer.latest())
            .setValueOnlyDeserializer(new Events())
            .build();
    KeptResults.of(
        env.fromSource(source, Event.times(), "events")
            .map(Jobs::failIfDue)
            .keyBy(event -> event.key)
            .window(TumblingEventTimeWindows.of(Duration.ofDays(1)))
            .reduce(Event::from),
        "sums");
    env.execute();

    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    journal.assertExplained("sums", "exact");
    Map<String, String> found = new HashMap<>();
    journal
        .of("sums")
        .forEach(
            sum ->
                sum.inputs()
                    .forEach(
                        input ->
                            found.put(
                                input.get("row").get("id").asText(), input.get("id").asText())));
    assertThat(found.remove("1000")).startsWith("events.100000");
    assertThat(found).isEqualTo(idsByEvent);
  }
}
