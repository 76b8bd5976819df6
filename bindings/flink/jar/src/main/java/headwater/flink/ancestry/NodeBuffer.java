package headwater.flink.ancestry;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Ancestry that is being encoded. Its array doubles as a state entry: a header with the size and
 * weight, the nodes, and room to append more in place.
 */
public final class NodeBuffer implements Lineage {
  static final int HEADER = 8;

  private byte[] bytes;
  private int size = HEADER;
  private int weight;

  public NodeBuffer() {
    this(56);
  }

  public NodeBuffer(int capacity) {
    bytes = new byte[HEADER + capacity];
  }

  /** Goes on appending to an entry, in place while it has room. */
  public void open(byte[] entry) {
    bytes = entry;
    size = NodeFormat.intAt(entry, 0);
    weight = NodeFormat.intAt(entry, 4);
  }

  /** Starts again in a new array, which leaves views of the old one intact. */
  public void openNew(int capacity) {
    bytes = new byte[HEADER + capacity];
    clear();
  }

  /** Starts again in the same array, of which there must be no view. */
  public void clear() {
    size = HEADER;
    weight = 0;
  }

  public byte[] toEntry() {
    NodeFormat.INT.set(bytes, 0, size);
    NodeFormat.INT.set(bytes, 4, weight);
    return bytes;
  }

  public Nodes view() {
    return new Nodes(bytes, HEADER, size, weight);
  }

  public byte[] toBytes() {
    return Arrays.copyOfRange(bytes, HEADER, size);
  }

  public int byteCount() {
    return size - HEADER;
  }

  public int weight() {
    return weight;
  }

  @Override
  public void appendTo(NodeBuffer out) {
    out.appendNodes(bytes, HEADER, size, weight);
  }

  @Override
  public void giveTime(long time) {
    for (int node = HEADER; node < size; node = NodeFormat.end(bytes, node)) {
      if (NodeFormat.tag(bytes, node) == NodeFormat.INPUT
          && NodeFormat.longAt(bytes, node + NodeFormat.INPUT_TIME) == NO_TIME) {
        NodeFormat.LONG.set(bytes, node + NodeFormat.INPUT_TIME, time);
      }
    }
  }

  // ---- Between tasks

  /** Writes a big-endian long, whose high half is `mark` and low half the size, then the nodes. */
  public void writeTo(DataOutput out, int mark) throws IOException {
    NodeFormat.LONG.set(bytes, 0, Long.reverseBytes((long) mark << 32 | byteCount()));
    out.write(bytes, 0, size);
  }

  public void readFrom(DataInput in, int count) throws IOException {
    clear();
    reserve(count);
    in.readFully(bytes, HEADER, count);
    size += count;
    for (int node = HEADER; node < size; node = NodeFormat.end(bytes, node)) {
      weight += NodeFormat.weight(bytes, node);
    }
  }

  // ---- Nodes

  void appendNodes(byte[] source, int from, int to, int addedWeight) {
    reserve(to - from);
    System.arraycopy(source, from, bytes, size, to - from);
    size += to - from;
    weight += addedWeight;
  }

  /** Returns where the node starts, for {@link #endNode}. */
  int beginNode() {
    putInt(0);
    return size - Integer.BYTES;
  }

  /** As {@link #beginNode}, and writes all of an input but its cells. */
  int beginInput(int table, long time, int partition, long number) {
    reserve(NodeFormat.INPUT_PARTITION + 2 * NodeFormat.LONGEST_VARINT);
    byte[] array = bytes;
    int node = size;
    NodeFormat.INT.set(array, node + NodeFormat.BODY, table);
    NodeFormat.LONG.set(array, node + NodeFormat.INPUT_TIME, time);
    int at = NodeFormat.setVarint(array, node + NodeFormat.INPUT_PARTITION, partition);
    size = NodeFormat.setVarint(array, at, number);
    return node;
  }

  void endNode(int node, int tag, int addedWeight) {
    setInt(node, size - node - NodeFormat.BODY << 3 | tag);
    weight += addedWeight;
  }

  public void appendGroup(Lineage members) {
    int node = beginNode();
    int before = weight;
    putInt(0);
    members.appendTo(this);
    setInt(node + NodeFormat.BODY, weight - before);
    endNode(node, NodeFormat.GROUP, 0);
  }

  /** Takes the nodes from a position on out of the buffer, which had that weight there. */
  Nodes cut(int position, int weightThere) {
    Nodes rest =
        new Nodes(
            Arrays.copyOfRange(bytes, position, size), 0, size - position, weight - weightThere);
    size = position;
    weight = weightThere;
    return rest;
  }

  // ---- Bytes

  public int position() {
    return size;
  }

  public void rewind(int position) {
    size = position;
  }

  void setInt(int at, int value) {
    NodeFormat.INT.set(bytes, at, value);
  }

  /** Sets a bit, counted from the byte at a position. */
  public void setBit(int position, int bit) {
    bytes[position + bit / 8] |= (byte) (1 << bit % 8);
  }

  public void putByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  public void putZeros(int count) {
    reserve(count + Long.BYTES);
    NodeFormat.LONG.set(bytes, size, 0L);
    if (count > Long.BYTES) {
      Arrays.fill(bytes, size, size + count, (byte) 0);
    }
    size += count;
  }

  public void putInt(int value) {
    reserve(Integer.BYTES);
    setInt(size, value);
    size += Integer.BYTES;
  }

  public void putLong(long value) {
    reserve(Long.BYTES);
    NodeFormat.LONG.set(bytes, size, value);
    size += Long.BYTES;
  }

  public void putBoolean(boolean value) {
    putByte(value ? 1 : 0);
  }

  public void putDouble(double value) {
    putLong(Double.doubleToRawLongBits(value));
  }

  void putVarint(long value) {
    reserve(NodeFormat.LONGEST_VARINT);
    size = NodeFormat.setVarint(bytes, size, value);
  }

  public void putSigned(long value) {
    putVarint(value << 1 ^ value >> 63);
  }

  public void putBytes(byte[] value) {
    putVarint(value.length);
    appendNodes(value, 0, value.length, 0);
  }

  public void putText(String value) {
    putBytes(value.getBytes(StandardCharsets.UTF_8));
  }

  /** Makes room for so many bytes, and little more, for an entry that is seldom appended to. */
  void reserveTightly(int count) {
    if (bytes.length - size < count) {
      bytes = Arrays.copyOf(bytes, size + count + byteCount() / 8);
    }
  }

  private void reserve(int count) {
    if (bytes.length - size < count) {
      grow(count);
    }
  }

  // Heap checkpoints store the spare room too, so a large entry gets less of it.
  private void grow(int count) {
    int spare = bytes.length < 4096 ? bytes.length : bytes.length / 4;
    bytes = Arrays.copyOf(bytes, Math.max(size + count, bytes.length + spare));
  }
}
