package headwater.jobs;

import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;

/** The older source API, in the package where this version of Flink has it. */
public abstract class OldSource<T> extends RichParallelSourceFunction<T> {}
