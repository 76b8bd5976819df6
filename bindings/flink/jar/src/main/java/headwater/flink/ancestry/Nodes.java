package headwater.flink.ancestry;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Encoded ancestry that does not change. */
public final class Nodes implements Lineage {
  public static final Nodes NONE = new Nodes(new byte[0], 0, 0, 0);

  final byte[] bytes;
  final int from;
  final int to;
  private final int weight;

  Nodes(byte[] bytes, int from, int to, int weight) {
    this.bytes = bytes;
    this.from = from;
    this.to = to;
    this.weight = weight;
  }

  /** Shares an array that {@link NodeBuffer#toEntry} gave. What is appended later does not show. */
  public static Nodes ofEntry(byte[] entry) {
    return new Nodes(
        entry, NodeBuffer.HEADER, NodeFormat.intAt(entry, 0), NodeFormat.intAt(entry, 4));
  }

  /** All of these, with nothing twice. Without that, entries that feed each other would double. */
  public static Nodes union(List<Nodes> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    NodeBuffer out = new NodeBuffer();
    Set<ByteBuffer> seen = new HashSet<>();
    for (Nodes part : parts) {
      part.addNew(part.from, part.to, seen, out);
    }
    return out.view();
  }

  private void addNew(int start, int end, Set<ByteBuffer> seen, NodeBuffer out) {
    for (int node = start; node < end; node = NodeFormat.end(bytes, node)) {
      int next = NodeFormat.end(bytes, node);
      int tag = NodeFormat.tag(bytes, node);
      // A step's id is enough to tell it by.
      int keyEnd = tag == NodeFormat.STEP ? node + NodeFormat.STEP_CELLS_SIZE : next;
      if (tag == NodeFormat.GROUP) {
        addNew(node + NodeFormat.GROUP_NODES, next, seen, out);
      } else if (seen.add(ByteBuffer.wrap(bytes, node, keyEnd - node))) {
        out.appendNodes(bytes, node, next, NodeFormat.weight(bytes, node));
      }
    }
  }

  @Override
  public void appendTo(NodeBuffer out) {
    out.appendNodes(bytes, from, to, weight);
  }

  @Override
  public Nodes keep() {
    return this;
  }

  public boolean isEmpty() {
    return from == to;
  }

  public int weight() {
    return weight;
  }

  public boolean sameAs(Nodes other) {
    return Arrays.equals(bytes, from, to, other.bytes, other.from, other.to);
  }

  /** The contents of each group. An entry for a list of rows has a group for each row. */
  public List<Nodes> groups() {
    List<Nodes> groups = new ArrayList<>();
    for (int node = from; node < to; node = NodeFormat.end(bytes, node)) {
      if (NodeFormat.tag(bytes, node) == NodeFormat.GROUP) {
        groups.add(
            new Nodes(
                bytes,
                node + NodeFormat.GROUP_NODES,
                NodeFormat.end(bytes, node),
                NodeFormat.weight(bytes, node)));
      }
    }
    return groups;
  }

  /** A tight copy that {@link #ofEntry} reads. */
  public byte[] toEntry() {
    NodeBuffer copy = new NodeBuffer(to - from);
    appendTo(copy);
    return copy.toEntry();
  }
}
