package headwater.flink.analysis;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;

/** The values at one instruction, and what is known of the paths that lead there. */
final class FlowFrame extends Frame<Flow> {
  /** On every path, a test has found that state had no value. Then none can be left out. */
  boolean isStateAbsent;

  /** What every path has overwritten in this call, as a field and a part of it. */
  Set<List<String>> overwritten;

  // The jump that was executed last, for its targets.
  private int jumpsIfAbsent;
  private boolean endsLoop;
  private FlowFrame beforeJump;

  FlowFrame(int locals, int stack) {
    super(locals, stack);
    overwritten = Set.of();
  }

  FlowFrame(Frame<? extends Flow> other) {
    super(other);
  }

  @Override
  public Frame<Flow> init(Frame<? extends Flow> other) {
    isStateAbsent = ((FlowFrame) other).isStateAbsent;
    overwritten = ((FlowFrame) other).overwritten;
    return super.init(other);
  }

  @Override
  public void execute(AbstractInsnNode instruction, Interpreter<Flow> interpreter)
      throws AnalyzerException {
    int opcode = instruction.getOpcode();
    jumpsIfAbsent = 0;
    endsLoop = false;
    if (opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL) {
      jumpsIfAbsent = getStack(getStackSize() - 1).storedIn != null ? Opcodes.IFNULL : 0;
    } else if (opcode == Opcodes.IFEQ || opcode == Opcodes.IFNE) {
      jumpsIfAbsent = getStack(getStackSize() - 1).jumpsIfAbsent;
      endsLoop = getStack(getStackSize() - 1).endsLoop;
    }
    ((FlowInterpreter) interpreter).frame = this;
    super.execute(instruction, interpreter);
    if (Instructions.isReturn(instruction)) {
      ((FlowInterpreter) interpreter).noteReturn();
    }
    if (isStateAbsent && getStackSize() > 0) {
      setStack(getStackSize() - 1, certain(getStack(getStackSize() - 1)));
    }
    beforeJump = jumpsIfAbsent != 0 ? new FlowFrame(this) : null;
  }

  @Override
  public void initJumpTarget(int opcode, LabelNode target) {
    if (beforeJump == null) {
      return;
    }
    init(beforeJump);
    if ((opcode == jumpsIfAbsent) != (target != null)) {
      return;
    }
    // A total that a loop builds up has all that there was, even if the loop never ran.
    replaceAll(
        value -> endsLoop && value.hasInput && value.states.isEmpty() ? value : certain(value));
    isStateAbsent |= !endsLoop;
  }

  private static Flow certain(Flow value) {
    Flow copy = value.copy();
    copy.isCertain = true;
    return copy;
  }

  void replaceAll(UnaryOperator<Flow> change) {
    for (int i = 0; i < getLocals(); i++) {
      setLocal(i, change.apply(getLocal(i)));
    }
    for (int i = 0; i < getStackSize(); i++) {
      setStack(i, change.apply(getStack(i)));
    }
  }

  @Override
  public boolean merge(Frame<? extends Flow> frame, Interpreter<Flow> interpreter)
      throws AnalyzerException {
    FlowFrame other = (FlowFrame) frame;
    boolean isChanged =
        isStateAbsent && !other.isStateAbsent || !other.overwritten.containsAll(overwritten);
    isStateAbsent &= other.isStateAbsent;
    overwritten =
        overwritten.stream().filter(other.overwritten::contains).collect(Collectors.toSet());
    return super.merge(frame, interpreter) | isChanged;
  }

  void overwrite(String field, String part) {
    overwritten = Flow.union(overwritten, Set.of(List.of(field, part)));
  }

  Set<String> overwrittenParts(String field) {
    return overwritten.stream()
        .filter(each -> each.get(0).equals(field))
        .map(each -> each.get(1))
        .collect(Collectors.toSet());
  }
}
