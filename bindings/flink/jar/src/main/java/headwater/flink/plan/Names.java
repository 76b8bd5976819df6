package headwater.flink.plan;

import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/** Makes Flink's names legal in a feed, and distinct. */
public final class Names {
  private static final int LONGEST = 60;
  private static final Pattern DECORATION =
      Pattern.compile("^(Source|Sink): |: Writer$|\\[\\d+](?=$|: Writer$)");

  private final Set<String> taken;

  public Names(String... reserved) {
    taken = new HashSet<>(List.of(reserved));
  }

  /** "Source: meter readings" gives meter_readings, and "alerts[7]: Writer" gives alerts. */
  public String ofOperator(String name) {
    String plain = DECORATION.matcher(name).replaceAll("").replaceAll("[^\\p{L}\\p{N}_-]+", " ");
    return distinct(plain.strip().replace(' ', '_'), "unnamed");
  }

  String ofColumn(String name) {
    return distinct(name.replaceAll("[\\p{Cc}\\p{Cs}]", "_"), "column");
  }

  private String distinct(String wanted, String ifEmpty) {
    int[] points = (wanted.isEmpty() ? ifEmpty : wanted).codePoints().limit(LONGEST).toArray();
    String stem = new String(points, 0, points.length);
    String name = stem;
    for (int suffix = 2; !taken.add(name); suffix++) {
      name = stem + "_" + suffix;
    }
    return name;
  }

  public static int hash(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(StandardCharsets.UTF_8));
    return (int) crc.getValue();
  }
}
