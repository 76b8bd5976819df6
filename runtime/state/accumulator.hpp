#pragma once

#include <memory>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/columns/columns.hpp"
#include "runtime/plan/plan.hpp"

namespace hw::engine {

// The running state of one aggregate, for each of a window's groups.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Adds empty groups, up to this many.
  virtual void resize(std::size_t groups) = 0;
  virtual void clear() = 0;
  virtual std::size_t bytes_held() const = 0;

  // Adds rows[i] to groups[i].
  virtual void add(Views arguments, const Time* times, Selection rows, Selection groups) = 0;
  // Adds all of group from[i] in `later`, which is of the same kind, to group to[i].
  virtual void merge(const Accumulator& later, Selection from, Selection to) = 0;
  // Appends a cell for each of `groups`. A failure's row is its place among them.
  virtual void finish(Selection groups, Column& into, Failures& failures) = 0;

  virtual void save(Saver& saver) = 0;
  // Into as many empty groups as were saved.
  virtual void load(Loader& loader, std::size_t groups) = 0;
};

// One that keeps a few values for each group. It ignores DISTINCT.
std::unique_ptr<Accumulator> make_fold(plan::Aggregate::Kind kind, std::span<const Type> arguments);
// One that keeps the arguments until the end, for DISTINCT and for the program's own aggregates.
std::unique_ptr<Accumulator> make_collector(const plan::Aggregate& aggregate,
                                            std::span<const Type> arguments);

}  // namespace hw::engine
