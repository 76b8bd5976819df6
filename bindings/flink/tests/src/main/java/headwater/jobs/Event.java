package headwater.jobs;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/** A record that carries the ids of its true inputs, which is the oracle for its explanation. */
public class Event implements Serializable {
  public long id;
  public long key;
  public long time;
  public long amount;
  public String inputs;

  /** Events come every 100 ms in bursts of 40, with eight keys and amounts up to 999. */
  public static Event numbered(long id) {
    long index = id % 100_000;
    SplittableRandom random = new SplittableRandom(id);
    Event event = new Event();
    event.id = id;
    event.key = random.nextInt(8);
    event.time = 1_700_000_000_000L + index * 100 + index / 40 * 3000;
    event.amount = random.nextInt(1000);
    event.inputs = Long.toString(id);
    return event;
  }

  /** An event that was made from these. */
  public static Event from(Iterable<Event> parts) {
    Event all = new Event();
    Set<String> ids = new TreeSet<>();
    for (Event part : parts) {
      all.key = Math.max(all.key, part.key);
      all.time = Math.max(all.time, part.time);
      all.amount += part.amount;
      ids.addAll(List.of(part.inputs.split(",")));
    }
    all.inputs = String.join(",", ids);
    return all;
  }

  public static Event from(Event one, Event other) {
    return from(List.of(one, other));
  }

  public static WatermarkStrategy<Event> times() {
    return WatermarkStrategy.<Event>forMonotonousTimestamps()
        .withTimestampAssigner((event, given) -> event.time);
  }

  @Override
  public String toString() {
    return "event " + id;
  }
}
