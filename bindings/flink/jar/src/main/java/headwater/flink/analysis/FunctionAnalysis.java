package headwater.flink.analysis;

import headwater.flink.ancestry.Caveat;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/**
 * Reads the bytecode of a job's functions, for what cannot be seen while they run: whether they
 * keep data in plain fields, and whether a write to state adds to a value or replaces it.
 */
public final class FunctionAnalysis {
  private static final Pattern CALLBACKS =
      Pattern.compile(
          "(map|flatMap|processElement|processWatermark)[12]?|filter|process|processBroadcastElement|onTimer|apply"
              + "|reduce|add|merge|getResult|join|coGroup|processMatch|processTimedOutMatch|select|flatSelect"
              + "|timeout|asyncInvoke|onEventTime|onProcessingTime|endInput|finish");
  private static final int MOST_METHODS = 20_000;

  final ClassFiles classes;
  final Findings findings;
  final String functionClass;
  private int methodsRead;

  private FunctionAnalysis(ClassLoader loader, String functionClass, Findings findings) {
    this.classes = new ClassFiles(loader, functionClass);
    this.functionClass = functionClass;
    this.findings = findings;
  }

  /** `trusted` names the classes whose plain fields the user vouches for. */
  public static FunctionFacts of(Object operator, Set<String> trusted) {
    FunctionFacts facts = new FunctionFacts();
    for (Object function : UserCode.functionsIn(operator)) {
      Findings findings = new Findings(facts);
      String name = function.getClass().getName().replaceFirst("\\$\\$Lambda.*", "");
      try {
        read(function, findings);
        findings.conclude(trusted.contains(name));
      } catch (AnalyzerException
          | ReflectiveOperationException
          | RuntimeException
          | LinkageError e) {
        facts.usesState = true;
        facts.emitsInTimer = true;
        if (!trusted.contains(name)) {
          findings.blame(
              Caveat.UNREAD_CODE,
              name + ": " + ExceptionUtils.stripException(e, AnalyzerException.class));
        }
      }
    }
    return facts;
  }

  private static void read(Object function, Findings findings)
      throws AnalyzerException, ReflectiveOperationException {
    Class<?> type = function.getClass();
    if (type.isSynthetic()) {
      Method describe = type.getDeclaredMethod("writeReplace");
      describe.setAccessible(true);
      SerializedLambda lambda = (SerializedLambda) describe.invoke(function);
      new FunctionAnalysis(type.getClassLoader(), lambda.getCapturingClass(), findings)
          .readLambda(lambda);
    } else {
      new FunctionAnalysis(type.getClassLoader(), Type.getInternalName(type), findings).readClass();
    }
  }

  private void readClass() throws AnalyzerException {
    for (ClassFiles.Code code : classes.methodsOf(functionClass)) {
      MethodNode method = code.method;
      boolean isCallback =
          (method.access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC)) == Opcodes.ACC_PUBLIC;
      if (isCallback
          && CALLBACKS.matcher(method.name).matches()
          && method.instructions.size() > 0) {
        Flow self = new Flow();
        self.isThis = true;
        readCallback(code, method.name, new ArrayList<>(List.of(self)));
      }
    }
  }

  /** What a lambda has captured is as good as its fields. */
  private void readLambda(SerializedLambda lambda) throws AnalyzerException {
    ClassFiles.Code code =
        classes.find(
            lambda.getImplClass(), lambda.getImplMethodName(), lambda.getImplMethodSignature());
    if (code == null || lambda.getImplMethodName().equals("<init>")) {
      return;
    }
    List<Flow> captured = new ArrayList<>();
    for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
      Flow value = new Flow();
      value.isThis = i == 0 && (code.method.access & Opcodes.ACC_STATIC) == 0;
      value.field = value.isThis ? null : "what its lambda has captured";
      captured.add(value);
    }
    readCallback(code, lambda.getFunctionalInterfaceMethodName(), captured);
  }

  private void readCallback(ClassFiles.Code code, String name, List<Flow> arguments)
      throws AnalyzerException {
    int count =
        Type.getArgumentCount(code.method.desc)
            + ((code.method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0);
    while (arguments.size() < count) {
      Flow given = new Flow();
      given.hasInput = true;
      given.origins = Set.of(arguments.size());
      arguments.add(given);
    }
    int emitsBefore = findings.emits;
    FlowInterpreter callback = new FlowInterpreter(this, code, arguments, null);
    callback.run();
    if (callback.result != null && name.equals("filter")) {
      findings.tested(callback.result);
    } else if (callback.result != null) {
      findings.output(callback.result);
    }
    findings.facts.emitsInTimer |= name.startsWith("on") && findings.emits > emitsBefore;
  }

  void countMethod() {
    if (++methodsRead > MOST_METHODS) {
      throw new IllegalStateException("it calls too much code");
    }
  }
}
