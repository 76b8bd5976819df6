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

  // Adds empty groups until there are this many.
  virtual void resize(std::size_t groups) = 0;
  virtual void clear() = 0;
  virtual std::size_t bytes_held() const = 0;

  // Adds row rows[i] to group groups[i]. `times` is the window's time column.
  virtual void add(Views arguments, const Time* times, Selection rows, Selection groups) = 0;
  // Merges group from[i] of `later`, an accumulator of the same aggregate whose rows came later,
  // into group to[i].
  virtual void merge(const Accumulator& later, Selection from, Selection to) = 0;
  // Appends the result of each of `groups`. A Failure's row is an index into `groups`.
  virtual void finish(Selection groups, Column& into, Failures& failures) = 0;

  virtual void save(Saver& saver) = 0;
  // The accumulator has already been resized to the number of groups that were saved.
  virtual void load(Loader& loader, std::size_t groups) = 0;
};

// `arguments` are the types of the aggregate's arguments. `aggregate` must outlive the result.
std::unique_ptr<Accumulator> make_accumulator(const plan::Aggregate& aggregate,
                                              std::span<const Type> arguments);

}  // namespace hw::engine
