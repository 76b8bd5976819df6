package headwater.flink.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** What one call does: to state, to the output, in the job's own code, or in a library. */
final class CallEffects {
  private static final int DEEPEST = 12;
  private static final Pattern STATE =
      Pattern.compile("org/apache/flink/(api/common/state|runtime/state/internal)/\\w*State");
  private static final Pattern OUTPUT =
      Pattern.compile("org/apache/flink/.*(Collector|/Output|Context|ResultFuture)");
  private static final Pattern BOXING =
      Pattern.compile("valueOf|(boolean|char|byte|short|int|long|float|double)Value");
  // A library's code is not read, so what a method does to its object is judged by its name.
  private static final Pattern ADDS =
      Pattern.compile(
          "(add|put|offer|push|append|insert|merge|compute|replace|increment|decrement|getAnd|accumulate|update"
              + "|accept|record|compareAndSet|\\$plus\\$eq|\\$plus\\$plus\\$eq)([A-Z]\\w*)?");
  private static final Pattern DROPS =
      Pattern.compile("(remove|poll|pop|retainAll|clear|subList|filter|skip|limit)([A-Z]\\w*)?");
  private static final Pattern VALUE_CLASS =
      Pattern.compile(
          "java/(lang/(String|Long|Integer|Short|Byte|Double|Float|Boolean|Character|Number|Math)|math/.*|time/.*)");

  private final FlowInterpreter method;
  private final Findings findings;
  private final int opcode;
  private final String owner;
  private final String name;
  private final String descriptor;
  private final List<Flow> values;

  /** `values` start with the receiver, if there is one. */
  CallEffects(
      FlowInterpreter method,
      int opcode,
      String owner,
      String name,
      String descriptor,
      List<Flow> values) {
    this.method = method;
    this.findings = method.findings;
    this.opcode = opcode;
    this.owner = owner;
    this.name = name;
    this.descriptor = descriptor;
    this.values = values;
  }

  /** Returns what the call gives. */
  Flow apply() throws AnalyzerException {
    if (owner.equals("headwater/flink/Headwater")) {
      findings.facts.declaresAncestry |= name.equals("used");
      return new Flow();
    }
    boolean hasReceiver = opcode != Opcodes.INVOKESTATIC;
    if (hasReceiver && STATE.matcher(owner).matches()) {
      return useState(values.get(0).field != null ? values.get(0).field : StateWrite.UNKNOWN_STATE);
    }
    if (OUTPUT.matcher(owner).matches()
        && List.of("collect", "output", "complete").contains(name)) {
      emit(
          argumentsFrom(1),
          method
              .calls()
              .anyMatch(
                  call -> call.isInLambda || Instructions.isInLoop(call.code.method, call.at)));
      return new Flow();
    }
    findings.facts.usesState |= name.equals("applyToKeyedState");
    boolean isOnThis = hasReceiver && opcode != Opcodes.INVOKESPECIAL && values.get(0).isThis;
    ClassFiles.Code code =
        method.analysis.classes.find(
            isOnThis ? method.analysis.functionClass : owner, name, descriptor);
    if (code != null
        && method.calls().count() < DEEPEST
        && method.calls().noneMatch(call -> call.code.method == code.method)) {
      return enter(code);
    }
    if (descriptor.contains("Lorg/apache/flink/util/Collector;")) {
      emit(argumentsFrom(0), true);
    }
    return callLibrary(hasReceiver);
  }

  private void emit(Flow value, boolean isInLoop) {
    findings.output(value);
    findings.emits++;
    findings.facts.emitsInLoop |= isInLoop;
  }

  private Flow argumentsFrom(int first) {
    if (values.size() == first + 1) {
      return method.whole(values.get(first));
    }
    return Flow.from(
        1, values.stream().skip(first).map(method::whole).collect(Collectors.toList()));
  }

  private Flow useState(String field) {
    findings.facts.usesState = true;
    Flow value = new Flow();
    if (List.of("update", "add", "addAll", "put", "putAll").contains(name)) {
      write(field, argumentsFrom(1));
    } else if (!name.equals("clear") && !name.equals("remove")) {
      value.states = Set.of(field);
      value.isCertain = true;
      value.storedIn = field;
      value.jumpsIfAbsent = presenceTest();
    }
    return value;
  }

  private void write(String field, Flow value) {
    List<Object> calls = method.calls().map(call -> call.at).collect(Collectors.toList());
    String place =
        StateWrite.place(
            method.code.owner.name.replace('/', '.'),
            method.code.method.name,
            Instructions.lineOf(method.at));
    findings.written(calls, place, field, value, method.frame.isStateAbsent).isList =
        owner.endsWith("ListState");
  }

  private int presenceTest() {
    if (name.equals("isEmpty")) {
      return Opcodes.IFNE;
    }
    return name.equals("hasNext") || name.startsWith("contains") ? Opcodes.IFEQ : 0;
  }

  private Flow enter(ClassFiles.Code code) throws AnalyzerException {
    FlowInterpreter callee = new FlowInterpreter(method.analysis, code, values, method);
    callee.run();
    for (Flow[] change : callee.changes) {
      method.change(change[0], change[1]);
    }
    if (callee.overwrittenAtReturn != null && !method.isInLambda) {
      method.frame.overwritten = callee.overwrittenAtReturn;
    }
    return callee.result != null ? callee.result : new Flow();
  }

  private Flow callLibrary(boolean hasReceiver) throws AnalyzerException {
    if (BOXING.matcher(name).matches()
        && values.size() == 1
        && VALUE_CLASS.matcher(owner).matches()) {
      Flow same = values.get(0).copy();
      same.storedIn = null;
      same.field = null;
      return same;
    }
    boolean isContainer = owner.matches("java/(util/(?!regex).*|lang/Iterable)");
    Flow all = argumentsFrom(0);
    Flow result = Flow.from(1, List.of(all));
    for (Flow value : values) {
      if (value.lambda != null) {
        result.dependOn(callLambda(value));
      }
    }
    result.isZero =
        !hasReceiver && !values.isEmpty() && values.stream().allMatch(value -> value.isZero);
    result.isCertain &= !DROPS.matcher(name).matches();
    if (values.isEmpty() || VALUE_CLASS.matcher(owner).matches() && !name.equals("<init>")) {
      return result.computed();
    }
    Flow object = values.get(name.equals("arraycopy") ? 2 : 0);
    if (hasReceiver || isContainer || name.equals("arraycopy")) {
      changeObject(object, isContainer);
    }
    if (!isContainer || !hasReceiver) {
      return isContainer ? result : result.computed();
    }
    result.endsLoop = name.equals("hasNext") && !object.states.isEmpty();
    result.jumpsIfAbsent = object.storedIn != null || result.endsLoop ? presenceTest() : 0;
    return owner.contains("/stream/") || name.equals("stream") ? result : result.within(object);
  }

  private void changeObject(Flow object, boolean isContainer) {
    Flow given = Flow.from(1, List.of(argumentsFrom(name.equals("arraycopy") ? 0 : 1)));
    given.isZero = values.stream().skip(1).allMatch(value -> value.isZero);
    if (!isContainer) {
      given.computed();
    }
    if (name.equals("<init>")) {
      method.change(object, given);
    } else if (name.equals("setValue") && object.storedIn != null && isContainer) {
      write(object.storedIn, argumentsFrom(1));
    } else if (name.equals("clear") || name.equals("setLength")) {
      given.dropsState = true;
      method.store(object, FieldRead.ELEMENTS, given, true);
    } else if (name.matches("set([A-Z]\\w*)?")) {
      boolean isWhole = values.size() == 2 || values.size() > 2 && values.get(1).literal != null;
      method.store(
          object,
          isWhole && values.size() > 2 ? name + values.get(1).literal : name,
          given,
          isWhole);
    } else if (ADDS.matcher(name).matches() || name.equals("arraycopy")) {
      method.store(object, FieldRead.ELEMENTS, given, false);
    } else if (isContainer && DROPS.matcher(name).matches() && !object.states.isEmpty()) {
      given.dropsState = true;
      method.change(object, given);
    }
  }

  /** The library calls it with whatever else it was given. */
  private Flow callLambda(Flow lambda) throws AnalyzerException {
    org.objectweb.asm.Handle target = lambda.lambda;
    Flow given =
        Flow.from(
            1,
            values.stream()
                .filter(value -> value.lambda == null)
                .map(method::whole)
                .collect(Collectors.toList()));
    int tag = target.getTag();
    if (tag == Opcodes.H_NEWINVOKESPECIAL) {
      return given.computed();
    }
    List<Flow> arguments = new ArrayList<>(lambda.captured);
    while (arguments.size()
        < Type.getArgumentCount(target.getDesc()) + (tag == Opcodes.H_INVOKESTATIC ? 0 : 1)) {
      arguments.add(given);
    }
    boolean wasInLambda = method.isInLambda;
    method.isInLambda = true;
    int call =
        tag == Opcodes.H_INVOKESTATIC
            ? Opcodes.INVOKESTATIC
            : tag == Opcodes.H_INVOKESPECIAL ? Opcodes.INVOKESPECIAL : Opcodes.INVOKEVIRTUAL;
    Flow result =
        new CallEffects(
                method, call, target.getOwner(), target.getName(), target.getDesc(), arguments)
            .apply();
    method.isInLambda = wasInLambda;
    return result;
  }
}
