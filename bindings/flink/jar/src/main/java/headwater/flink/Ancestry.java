package headwater.flink;

import headwater.flink.ancestry.Nodes;
import java.io.Serializable;

/**
 * The inputs behind a row, from {@link Headwater#current}. It does not change, and may be put in a
 * checkpoint along with its row.
 */
public final class Ancestry implements Serializable {
  private static final long serialVersionUID = 1;

  private final byte[] entry;

  Ancestry(Nodes nodes) {
    entry = nodes.toEntry();
  }

  Nodes nodes() {
    return Nodes.ofEntry(entry);
  }
}
