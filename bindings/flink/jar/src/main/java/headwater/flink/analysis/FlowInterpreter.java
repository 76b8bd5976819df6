package headwater.flink.analysis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;

/** Follows values through one call of one method. */
final class FlowInterpreter extends Interpreter<Flow> {
  private static final BasicInterpreter SIZES = new BasicInterpreter();

  final FunctionAnalysis analysis;
  final Findings findings;
  final ClassFiles.Code code;
  final FlowInterpreter caller;

  /** The frame and the instruction in hand. */
  FlowFrame frame;

  AbstractInsnNode at;

  // What the call has done, for its caller.
  Flow result;
  final List<Flow[]> changes = new ArrayList<>();
  Set<List<String>> overwrittenAtReturn;

  /** The call in hand is that of a lambda, which a library may call many times or never. */
  boolean isInLambda;

  private final Iterator<Flow> arguments;

  FlowInterpreter(
      FunctionAnalysis analysis,
      ClassFiles.Code code,
      List<Flow> arguments,
      FlowInterpreter caller) {
    super(Opcodes.ASM9);
    this.analysis = analysis;
    this.findings = analysis.findings;
    this.code = code;
    this.arguments = arguments.iterator();
    this.caller = caller;
  }

  void run() throws AnalyzerException {
    analysis.countMethod();
    new Analyzer<>(this) {
      @Override
      protected Frame<Flow> newFrame(int locals, int stack) {
        FlowFrame first = new FlowFrame(locals, stack);
        if (caller != null) {
          first.isStateAbsent = caller.frame.isStateAbsent;
          first.overwritten = caller.frame.overwritten;
        }
        return first;
      }

      @Override
      protected Frame<Flow> newFrame(Frame<? extends Flow> other) {
        return new FlowFrame(other);
      }
    }.analyze(code.owner.name, code.method);
  }

  @Override
  public Flow newValue(Type type) {
    return type == Type.VOID_TYPE ? null : Flow.ofSize(type == null ? 1 : type.getSize());
  }

  @Override
  public Flow newParameterValue(boolean isInstanceMethod, int local, Type type) {
    Flow value = arguments.next().copy();
    value.size = type.getSize();
    return value;
  }

  @Override
  public Flow newOperation(AbstractInsnNode instruction) throws AnalyzerException {
    Flow value = Flow.ofSize(SIZES.newOperation(instruction).getSize());
    int opcode = instruction.getOpcode();
    if (opcode == Opcodes.GETSTATIC) {
      FieldInsnNode field = (FieldInsnNode) instruction;
      return analysis.classes.isOwn(field.owner) ? ownField(field, value) : value;
    }
    value.origins = originAt(instruction);
    value.literal = Instructions.literalOf(instruction);
    value.isZero =
        opcode == Opcodes.NEW || opcode == Opcodes.ACONST_NULL || StateWrite.isZero(value.literal);
    return value;
  }

  /** A method that is called from two places makes a different object for each. */
  private Set<Object> originAt(AbstractInsnNode instruction) {
    return Set.of(
        List.of(instruction, calls().skip(1).map(call -> call.at).collect(Collectors.toList())));
  }

  private Flow ownField(FieldInsnNode field, Flow value) {
    boolean isObject = field.desc.length() > 1 && !field.desc.equals("Ljava/lang/String;");
    value.field = isObject ? field.name : null;
    return readPart(field.name, FieldRead.ITSELF, value);
  }

  private Flow readPart(String field, String part, Flow value) {
    if (frame.overwrittenParts(field).contains(part)) {
      value.dependOn(findings.contentsOf(field));
    } else {
      value.fields = Flow.union(value.fields, Set.of(new FieldRead(field, part, Set.of())));
    }
    return value;
  }

  /** A value that is about to be used whole, with all that its object has in it. */
  Flow whole(Flow value) {
    if (value.field == null) {
      return value;
    }
    Flow all = value.copy();
    Set<String> fresh = frame.overwrittenParts(value.field);
    if (!fresh.isEmpty()) {
      all.dependOn(findings.contentsOf(value.field));
    }
    if (!fresh.contains(FieldRead.ITSELF)) {
      all.fields = Flow.union(all.fields, Set.of(new FieldRead(value.field, null, fresh)));
    }
    return all;
  }

  /** Puts a value into an object. With `replaces`, that part of it has nothing old afterwards. */
  void store(Flow object, String part, Flow value, boolean replaces) {
    if (object.field != null) {
      findings.stored(object.field, part, value);
      if (replaces) {
        frame.overwrite(object.field, part);
      }
    }
    if (object.storedIn != null) {
      findings.changedInPlace(object.storedIn);
    }
    change(object, value);
  }

  /** Whatever may be that object now depends on the value. */
  void change(Flow object, Flow value) {
    changes.add(new Flow[] {object, value});
    frame.replaceAll(
        other -> {
          if (Collections.disjoint(other.origins, object.origins)) {
            return other;
          }
          Flow changed = other.copy();
          changed.dependOn(value);
          changed.isCertain &= !value.dropsState;
          changed.isZero &= value.isZero;
          changed.literal = null;
          return changed;
        });
  }

  private void storeOwn(String field, Flow value) {
    // Setting up a client or a flag keeps nothing of a record.
    if (value.hasData() || !value.fields.isEmpty()) {
      findings.stored(field, FieldRead.ITSELF, value);
    }
    frame.overwrite(field, FieldRead.ITSELF);
  }

  @Override
  public Flow copyOperation(AbstractInsnNode instruction, Flow value) {
    return value;
  }

  @Override
  public Flow unaryOperation(AbstractInsnNode instruction, Flow value) throws AnalyzerException {
    int opcode = instruction.getOpcode();
    if (opcode == Opcodes.PUTSTATIC) {
      storeOwn(((FieldInsnNode) instruction).name, whole(value));
    }
    BasicValue typed = SIZES.unaryOperation(instruction, null);
    if (typed == null || opcode == Opcodes.CHECKCAST) {
      test(instruction, value);
      return value;
    }
    if (opcode == Opcodes.GETFIELD) {
      return getField((FieldInsnNode) instruction, value, typed.getSize());
    }
    Flow result = Flow.from(typed.getSize(), List.of(value)).computed();
    if (opcode >= Opcodes.I2L && opcode <= Opcodes.I2S) {
      result.literal = value.literal;
      result.isZero = value.isZero;
    } else if (opcode == Opcodes.NEWARRAY || opcode == Opcodes.ANEWARRAY) {
      result = new Flow();
      result.origins = originAt(instruction);
      result.isZero = true;
    }
    return result;
  }

  private Flow getField(FieldInsnNode field, Flow object, int size) {
    Flow value = Flow.from(size, List.of(object));
    if (object.isThis) {
      return analysis.classes.isOwn(field.owner) ? ownField(field, value) : value;
    }
    // An inner class reaches the function through such a field.
    value.isThis =
        field.name.startsWith("this$")
            && analysis.classes.isFunction(Type.getType(field.desc).getInternalName());
    if (field.desc.length() > 1 && !field.desc.equals("Ljava/lang/String;") && !value.isThis) {
      value.within(object);
    }
    return object.field != null ? readPart(object.field, field.name, value) : value.computed();
  }

  @Override
  public Flow binaryOperation(AbstractInsnNode instruction, Flow left, Flow right)
      throws AnalyzerException {
    int opcode = instruction.getOpcode();
    if (opcode == Opcodes.PUTFIELD) {
      String name = ((FieldInsnNode) instruction).name;
      if (left.isThis) {
        storeOwn(name, whole(right));
      } else {
        store(left, name, whole(right).copy().computed(), true);
      }
      return null;
    }
    BasicValue typed = SIZES.binaryOperation(instruction, null, null);
    boolean isElement = opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD;
    Flow result =
        Flow.from(
                typed == null ? 1 : typed.getSize(), List.of(isElement ? whole(left) : left, right))
            .computed();
    test(instruction, result);
    return opcode == Opcodes.AALOAD ? result.within(left) : result;
  }

  @Override
  public Flow ternaryOperation(AbstractInsnNode instruction, Flow array, Flow index, Flow value) {
    store(array, FieldRead.ELEMENTS, whole(value), false);
    return null;
  }

  private void test(AbstractInsnNode instruction, Flow value) {
    if (Instructions.isChoice(instruction)) {
      findings.tested(value);
    }
  }

  @Override
  public Flow naryOperation(AbstractInsnNode instruction, List<? extends Flow> values)
      throws AnalyzerException {
    at = instruction;
    Flow value;
    int size = 1;
    if (instruction instanceof MethodInsnNode) {
      MethodInsnNode call = (MethodInsnNode) instruction;
      value =
          new CallEffects(
                  this, call.getOpcode(), call.owner, call.name, call.desc, List.copyOf(values))
              .apply();
      size = Type.getReturnType(call.desc).getSize();
    } else {
      value = Flow.from(1, values.stream().map(this::whole).collect(Collectors.toList()));
      value.lambda = Instructions.lambdaOf(instruction);
      value.captured = value.lambda == null ? List.of() : List.copyOf(values);
      value.isComputed |= value.lambda == null && !value.states.isEmpty();
    }
    value = value.copy();
    value.size = Math.max(size, 1);
    value.origins = Flow.union(value.origins, originAt(instruction));
    return value;
  }

  @Override
  public void returnOperation(AbstractInsnNode instruction, Flow value, Flow expected) {
    Flow returned = caller == null ? whole(value) : value;
    result = result == null ? returned : result.or(returned);
  }

  void noteReturn() {
    overwrittenAtReturn =
        overwrittenAtReturn == null
            ? frame.overwritten
            : overwrittenAtReturn.stream()
                .filter(frame.overwritten::contains)
                .collect(Collectors.toSet());
  }

  @Override
  public Flow merge(Flow one, Flow other) {
    return one.or(other);
  }

  /** This call and those that led to it, from the innermost. */
  Stream<FlowInterpreter> calls() {
    return Stream.iterate(this, Objects::nonNull, each -> each.caller);
  }
}
