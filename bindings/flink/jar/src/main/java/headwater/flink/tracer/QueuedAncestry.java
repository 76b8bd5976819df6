package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.state.Attachment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;

/**
 * The ancestry of the records that an async operator has in a checkpoint. Flink deals those records
 * out anew on rescaling, so each subtask gets all the ancestry, and finds a record's by its bytes.
 */
final class QueuedAncestry {
  private static final class Saved {
    boolean isOwn;
    Nodes ancestry;
  }

  private final Subtask subtask;
  private final ListState<byte[]> state;
  private final Map<ByteBuffer, List<Saved>> restored = new HashMap<>();
  private TypeSerializer<StreamElement> serializer;

  QueuedAncestry(Subtask subtask, OperatorStateBackend backend, Attachment attachment)
      throws Exception {
    this.subtask = subtask;
    // With union state, Flink takes no checkpoint while only some subtasks have finished.
    boolean isUnion = !subtask.plan.mayFinishApart;
    ListStateDescriptor<byte[]> descriptor =
        new ListStateDescriptor<>(
            attachment.stateName(isUnion ? "queue" : "own-queue"),
            BytePrimitiveArraySerializer.INSTANCE);
    state = isUnion ? backend.getUnionListState(descriptor) : backend.getListState(descriptor);
    for (byte[] bytes : state.get()) {
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      Saved saved = new Saved();
      saved.isOwn = in.readInt() == subtask.index & in.readInt() == subtask.parallelism;
      saved.ancestry = Nodes.ofEntry(BytePrimitiveArraySerializer.INSTANCE.deserialize(in));
      ByteBuffer record = ByteBuffer.wrap(bytes, in.getPosition(), in.available());
      restored.computeIfAbsent(record, key -> new ArrayList<>()).add(saved);
    }
  }

  void setSerializer(TypeSerializer<StreamElement> elements) {
    serializer = elements.duplicate();
  }

  Nodes takeRestored(StreamElement record) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    serializer.serialize(record, out);
    List<Saved> equal = restored.getOrDefault(out.wrapAsByteBuffer(), new ArrayList<>());
    for (Iterator<Saved> each = equal.iterator(); each.hasNext(); ) {
      Saved saved = each.next();
      if (saved.isOwn) {
        each.remove();
        return saved.ancestry;
      }
    }
    List<Nodes> parts = equal.stream().map(saved -> saved.ancestry).collect(Collectors.toList());
    if (parts.size() != 1) {
      parts.add(subtask.caveat(parts.isEmpty() ? Caveat.UNKNOWN_ROW : Caveat.EQUAL_ROWS));
    }
    return Nodes.union(parts);
  }

  void forgetRestored() {
    restored.clear();
  }

  void save(List<StreamElement> queue, Map<StreamElement, Nodes> ancestry) throws Exception {
    state.clear();
    for (StreamElement element : queue) {
      if (ancestry.containsKey(element)) {
        DataOutputSerializer out = new DataOutputSerializer(128);
        out.writeInt(subtask.index);
        out.writeInt(subtask.parallelism);
        BytePrimitiveArraySerializer.INSTANCE.serialize(ancestry.get(element).toEntry(), out);
        serializer.serialize(element, out);
        state.add(out.getCopyOfBuffer());
      }
    }
  }
}
