package headwater.flink.ancestry;

import java.util.HashMap;
import java.util.Map;

/** The ids of the inputs that an operator's state still reaches, as a sparse bitmap. */
public final class HeldInputs {
  private static final int PAGE_WORDS = 16;

  // By table and partition, then by number / 1024.
  private final Map<Long, Map<Long, long[]>> partitions = new HashMap<>();
  private long lastPartition;
  private Map<Long, long[]> lastPages;

  public void add(Nodes nodes) {
    add(nodes.bytes, nodes.from, nodes.to);
  }

  private void add(byte[] bytes, int from, int to) {
    for (int node = from; node < to; node = NodeFormat.end(bytes, node)) {
      if (NodeFormat.tag(bytes, node) != NodeFormat.INPUT) {
        add(bytes, NodeFormat.children(bytes, node), NodeFormat.end(bytes, node));
        continue;
      }
      int at = node + NodeFormat.INPUT_PARTITION;
      long table = Integer.toUnsignedLong(NodeFormat.intAt(bytes, node + NodeFormat.BODY));
      long partition = table | NodeFormat.varintAt(bytes, at) << 32;
      long number = NodeFormat.varintAt(bytes, NodeFormat.afterVarint(bytes, at));
      if (lastPages == null || partition != lastPartition) {
        lastPartition = partition;
        lastPages = partitions.computeIfAbsent(partition, key -> new HashMap<>());
      }
      long word = number >>> 6;
      long[] page = lastPages.computeIfAbsent(word / PAGE_WORDS, key -> new long[PAGE_WORDS]);
      page[(int) (word % PAGE_WORDS)] |= 1L << number;
    }
  }

  /** As a Held report has them. */
  public byte[] toWords() {
    NodeBuffer out = new NodeBuffer();
    partitions.forEach(
        (partition, pages) ->
            pages.forEach(
                (index, page) -> {
                  for (int i = 0; i < PAGE_WORDS; i++) {
                    if (page[i] != 0) {
                      out.putLong(partition);
                      out.putLong(index * PAGE_WORDS + i);
                      out.putLong(page[i]);
                    }
                  }
                }));
    return out.toBytes();
  }
}
