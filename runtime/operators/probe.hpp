#pragma once

#include "runtime/columns/failure.hpp"
#include "runtime/provenance/columnar/batch.hpp"
#include "runtime/results/outbox.hpp"

namespace hw::engine {

class Operator;

// Watches rows go through the operators, to answer a question. It changes no result.
class Probe {
 public:
  virtual ~Probe() = default;

  // Before the operator's readers get the rows.
  virtual void on_emit(const Operator& /*op*/, const Batch& /*batch*/) {}
  // Before its filter and projection. The rows have parents, but cannot be held yet.
  virtual void on_transform(const Operator& /*op*/, const Batch& /*batch*/) {}
  // Before a join's condition, the pairs that its keys and its time bound allow. As above.
  virtual void on_pairs(const Operator& /*op*/, const Batch& /*batch*/) {}
  // An expression has failed on a row.
  virtual void on_failure(const Operator& /*op*/, const Batch& /*batch*/, const Failure& /*row*/) {}
  virtual void on_rejection(const Rejection& /*rejection*/) {}
  // The operators have advanced, and no batch is on its way.
  virtual void on_advance() {}
};

}  // namespace hw::engine
