package headwater.flink.plan;

import headwater.flink.analysis.FunctionFacts;
import headwater.flink.ancestry.Caveat;
import headwater.flink.cells.RecordColumns;
import headwater.flink.util.Internals;
import java.io.Serializable;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;

/** What was decided for one operator at submission. */
public final class OperatorPlan implements Serializable {
  private static final long serialVersionUID = 1;

  public final OperatorKind kind;
  public final String name;

  /** What it does to every explanation, or null. */
  public Caveat caveat;

  public FunctionFacts facts = new FunctionFacts();

  /** Where its records show: null if they are not steps, inputs or results. */
  public StreamPlan stream;

  public TypeInformation<?> recordType;
  public boolean showsChange;

  /** Whether some of its subtasks may finish while others go on. */
  public boolean mayFinishApart;

  public boolean readsOneKafkaTopic;

  public OperatorPlan(OperatorKind kind, String name) {
    this.kind = kind;
    this.name = name;
  }

  /** Flink treats the others in ways that a wrapper would change. */
  public static boolean canWrap(Class<?> operator) {
    return (OneInputStreamOperator.class.isAssignableFrom(operator)
            || TwoInputStreamOperator.class.isAssignableFrom(operator))
        && Stream.of("InputSelectable", "AsyncKeyOrderedProcessing", "AsyncStateProcessing")
            .noneMatch(name -> Internals.isA(operator, name));
  }

  public int id() {
    return Names.hash(name);
  }

  public RecordColumns columns() {
    return new RecordColumns(recordType, showsChange, name);
  }
}
