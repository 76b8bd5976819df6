package headwater.flink.ancestry;

/** A bound on the ancestry of one state entry or record. Past it, the oldest nodes are dropped. */
public final class Cap {
  private static final int MOST_BYTES = 32 << 20;

  private final int inputs;
  private final Nodes caveat;

  public Cap(int inputs, String operator) {
    this.inputs = inputs;
    this.caveat = Caveat.CAPPED.at(operator);
  }

  public boolean isExceeded(int weight, int byteCount) {
    return weight > inputs || byteCount > MOST_BYTES;
  }

  public boolean isExceededBy(Nodes nodes) {
    return isExceeded(nodes.weight(), nodes.to - nodes.from);
  }

  /** Leaves a quarter of the room free, so that an entry is not copied for each new input. */
  public void appendLatest(Nodes nodes, NodeBuffer out) {
    byte[] bytes = nodes.bytes;
    int weight = nodes.weight();
    int node = nodes.from;
    while (weight > inputs - inputs / 4 - 1 || nodes.to - node > MOST_BYTES / 4 * 3) {
      int next = NodeFormat.end(bytes, node);
      if (next == nodes.to) {
        break;
      }
      weight -= NodeFormat.weight(bytes, node);
      node = next;
    }
    if (node != nodes.from) {
      caveat.appendTo(out);
    }
    out.appendNodes(bytes, node, nodes.to, weight);
  }

  /** Moves the buffer to a new array if it has to drop nodes. */
  public void apply(NodeBuffer buffer) {
    if (isExceeded(buffer.weight(), buffer.byteCount())) {
      Nodes all = buffer.view();
      buffer.openNew(buffer.byteCount());
      appendLatest(all, buffer);
    }
  }
}
