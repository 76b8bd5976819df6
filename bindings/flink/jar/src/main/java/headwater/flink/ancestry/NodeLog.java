package headwater.flink.ancestry;

import java.util.Arrays;

/** Many lists of nodes in one buffer, in the order of their arrival. */
public final class NodeLog {
  /** The last piece of a list that has none. */
  public static final int NONE = 0;

  // For each piece, counted from 1: the one before it in its list, and the buffer's size and weight
  // after it.
  private static final int PREVIOUS = 0;
  private static final int END = 1;
  private static final int WEIGHT = 2;
  private static final int FIELDS = 3;

  private final NodeBuffer buffer = new NodeBuffer();
  private int[] pieces = {NONE, NodeBuffer.HEADER, 0};
  private int count;

  /** Returns the new piece, which now ends the list that ended with `last`. */
  public int append(int last, Lineage more) {
    more.appendTo(buffer);
    int at = ++count * FIELDS;
    if (at == pieces.length) {
      pieces = Arrays.copyOf(pieces, 2 * at);
    }
    pieces[at + PREVIOUS] = last;
    pieces[at + END] = buffer.position();
    pieces[at + WEIGHT] = buffer.weight();
    return count;
  }

  /** The list that ends with `last`. It is good until {@link #clear}. */
  public Lineage list(int last) {
    return out -> {
      int length = 0;
      int size = 0;
      for (int piece = last; piece != NONE; piece = pieces[piece * FIELDS + PREVIOUS]) {
        length++;
        size += pieces[piece * FIELDS + END] - pieces[(piece - 1) * FIELDS + END];
      }
      out.reserveTightly(size);
      int[] order = new int[length];
      for (int piece = last; piece != NONE; piece = pieces[piece * FIELDS + PREVIOUS]) {
        order[--length] = piece * FIELDS;
      }
      byte[] bytes = buffer.view().bytes;
      for (int at : order) {
        int before = at - FIELDS;
        out.appendNodes(
            bytes,
            pieces[before + END],
            pieces[at + END],
            pieces[at + WEIGHT] - pieces[before + WEIGHT]);
      }
    };
  }

  public int byteCount() {
    return buffer.byteCount() + count * FIELDS * Integer.BYTES;
  }

  public void clear() {
    buffer.clear();
    count = 0;
  }
}
