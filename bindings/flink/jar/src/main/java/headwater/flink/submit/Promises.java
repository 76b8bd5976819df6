package headwater.flink.submit;

import headwater.flink.analysis.FunctionFacts;
import headwater.flink.analysis.StateWrite;
import headwater.flink.ancestry.Caveat;
import headwater.flink.plan.JobPlan;
import headwater.flink.plan.OperatorKind;
import headwater.flink.plan.OperatorPlan;
import headwater.flink.plan.StreamPlan;
import java.util.Collection;
import java.util.Locale;

/** Lists a job's operators with what can be promised for each. */
final class Promises {
  private Promises() {}

  static void list(JobPlan job, Collection<OperatorPlan> operators) {
    int width = operators.stream().mapToInt(operator -> operator.name.length()).max().orElse(1);
    StringBuilder text =
        new StringBuilder("tracing this job, with the collector at " + job.collector);
    for (OperatorPlan operator : operators) {
      text.append(String.format("%n  %-" + width + "s  %s", operator.name, promiseOf(operator)));
    }
    Messages.say(text.toString());
    if (!job.hasCheckpoints()) {
      Messages.warn(
          "the job has no checkpoints, so after a restart results may be missing from the journal"
              + " or repeated");
    } else if (!job.isExactlyOnce) {
      Messages.warn(
          "the job's checkpoints are at-least-once, so after a restart results may be repeated in"
              + " the journal");
    }
  }

  private static String promiseOf(OperatorPlan operator) {
    FunctionFacts facts = operator.facts;
    if (operator.caveat != null) {
      return describe(operator.caveat) + (facts.detail == null ? "" : " (" + facts.detail + ")");
    }
    if (facts.declaresAncestry) {
      return "exact     as its function declares";
    }
    if (operator.kind == OperatorKind.FUNCTION || operator.kind == OperatorKind.WINDOW) {
      if (facts.emitsInLoop && (facts.usesState || operator.kind == OperatorKind.WINDOW)) {
        return describe(Caveat.EMITS_IN_LOOP);
      }
      if (facts.writes.stream().anyMatch(StateWrite::isInDoubt)) {
        return describe(Caveat.MAY_HAVE_REPLACED);
      }
    }
    if (operator.stream == null) {
      return "exact";
    }
    StreamPlan stream = operator.stream;
    return String.format(
        "exact     %s (%s)",
        stream.kind.name().toLowerCase(Locale.ROOT), String.join(", ", stream.columnNames));
  }

  private static String describe(Caveat caveat) {
    return String.format("%-8s  %s", caveat.promise, caveat.reason);
  }
}
