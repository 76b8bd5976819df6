package headwater.flink.analysis;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Small questions about bytecode. */
final class Instructions {
  private Instructions() {}

  /** The number or string that an instruction pushes, or null. */
  static Object literalOf(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.DCONST_1) {
      return new int[] {-1, 0, 1, 2, 3, 4, 5, 0, 1, 0, 1, 2, 0, 1}[opcode - Opcodes.ICONST_M1];
    }
    if (instruction instanceof IntInsnNode) {
      return ((IntInsnNode) instruction).operand;
    }
    Object constant = instruction instanceof LdcInsnNode ? ((LdcInsnNode) instruction).cst : null;
    return constant instanceof Number || constant instanceof String ? constant : null;
  }

  /** The method that a lambda calls, or null if the instruction makes none. */
  static org.objectweb.asm.Handle lambdaOf(AbstractInsnNode instruction) {
    if (!(instruction instanceof InvokeDynamicInsnNode)) {
      return null;
    }
    InvokeDynamicInsnNode dynamic = (InvokeDynamicInsnNode) instruction;
    return dynamic.bsm.getOwner().endsWith("/LambdaMetafactory")
        ? (org.objectweb.asm.Handle) dynamic.bsmArgs[1]
        : null;
  }

  /** Whether it is a branch, other than a check that only decides whether to throw. */
  static boolean isChoice(AbstractInsnNode instruction) {
    if (instruction instanceof JumpInsnNode) {
      return !leadsToThrow(instruction.getNext())
          && !leadsToThrow(((JumpInsnNode) instruction).label);
    }
    return instruction instanceof TableSwitchInsnNode
        || instruction instanceof LookupSwitchInsnNode;
  }

  private static boolean leadsToThrow(AbstractInsnNode start) {
    AbstractInsnNode at = start;
    while (at != null
        && !(at instanceof JumpInsnNode)
        && !isReturn(at)
        && at.getOpcode() != Opcodes.ATHROW) {
      at = at.getNext();
    }
    return at != null && at.getOpcode() == Opcodes.ATHROW;
  }

  static boolean isReturn(AbstractInsnNode instruction) {
    return instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN;
  }

  static boolean isInLoop(MethodNode method, AbstractInsnNode instruction) {
    InsnList all = method.instructions;
    for (AbstractInsnNode later = instruction; later != null; later = later.getNext()) {
      if (later instanceof JumpInsnNode
          && all.indexOf(((JumpInsnNode) later).label) < all.indexOf(instruction)) {
        return true;
      }
    }
    return false;
  }

  /** 0 if the class has no line numbers. */
  static int lineOf(AbstractInsnNode instruction) {
    for (AbstractInsnNode at = instruction; at != null; at = at.getPrevious()) {
      if (at instanceof LineNumberNode) {
        return ((LineNumberNode) at).line;
      }
    }
    return 0;
  }
}
