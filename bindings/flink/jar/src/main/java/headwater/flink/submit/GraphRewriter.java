package headwater.flink.submit;

import headwater.flink.operator.TracedFactory;
import headwater.flink.operator.WireSerializer;
import headwater.flink.operator.WireTypeInfo;
import headwater.flink.plan.JobPlan;
import headwater.flink.plan.OperatorPlan;
import headwater.flink.plan.Settings;
import headwater.flink.util.Internals;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.util.OutputTag;

/** Puts tracing into a job's graph. Its nodes, edges and chains stay as they are. */
final class GraphRewriter {
  private GraphRewriter() {}

  static void rewrite(
      StreamGraph graph, Collection<Transformation<?>> transformations, ReadableConfig config) {
    Settings settings = new Settings(config);
    if (graph.getJobType() != JobType.STREAMING) {
      Messages.warn("batch execution is not traced, so this job runs without Headwater");
      return;
    }
    if (graph.getStreamNodes().stream().anyMatch(node -> node.getOperatorFactory() == null)) {
      Messages.warn("iterations are not traced, so this job runs without Headwater");
      return;
    }
    Map<StreamNode, OperatorPlan> plans = new JobPlanner(graph, transformations, settings).plan();
    String collector =
        settings.collector != null ? settings.collector : LocalCollector.endpointFor(settings);
    JobPlan job = new JobPlan(settings, collector, graph, config);
    plans.values().forEach(job::add);
    plans.forEach(
        (node, plan) -> {
          Internals.set(
              node, "operatorFactory", TracedFactory.around(node.getOperatorFactory(), job, plan));
          carryAncestry(node);
        });
    Promises.list(job, plans.values());
  }

  private static void carryAncestry(StreamNode node) {
    TypeSerializer<?>[] inputs = node.getTypeSerializersIn();
    Arrays.setAll(inputs, i -> new WireSerializer<>(inputs[i]));
    if (node.getTypeSerializerOut() != null) {
      node.setSerializerOut(new WireSerializer<>(node.getTypeSerializerOut()));
    }
    for (StreamEdge edge : node.getOutEdges()) {
      OutputTag<?> tag = edge.getOutputTag();
      if (tag != null) {
        Internals.set(
            edge, "outputTag", new OutputTag<>(tag.getId(), new WireTypeInfo<>(tag.getTypeInfo())));
      }
    }
  }
}
