#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bindings/connectors/base/file.hpp"
#include "bindings/connectors/rows/bookmark.hpp"
#include "bindings/connectors/rows/bus_status.hpp"
#include "bindings/connectors/rows/row_batch.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// One partition of a table: a file, a pipe, or anything else that yields numbered rows.
class Input {
 public:
  enum class State : std::uint8_t {
    busy,       // call again; the batch may hold rows
    waiting,    // nothing has arrived; call again when the descriptor is readable
    gathering,  // as `waiting`, but it holds rows back, so it is not idle
    ended,
  };

  struct Progress {
    std::uint64_t done = 0;
    std::uint64_t total = 0;  // 0 if unknown
  };

  virtual ~Input() = default;

  // Adds rows that have already arrived to an empty batch, which is the same one on every call.
  // Only `busy` comes with rows. It never blocks.
  virtual State read(RowBatch& batch) = 0;
  // Negative for an input that never waits.
  virtual int descriptor() const = 0;
  // For messages.
  virtual const std::string& name() const = 0;
  // What a checkpoint calls it, as "a file". A run resumes only from inputs of the same kinds, so
  // these words never change.
  virtual std::string kind() const = 0;
  virtual Progress progress() const { return {}; }
  // Nothing unless it reads a topic.
  virtual std::optional<BusStatus> bus_status() const { return std::nullopt; }
  // The regular file that it reads, if it does.
  virtual const File* file() const { return nullptr; }

  // Whether another process would be given the same rows again.
  virtual bool can_replay() const = 0;
  // After the rows that `read` has given in `batch`.
  virtual Bookmark bookmark(const RowBatch& batch) const = 0;
  // Only before the first `read`. One that cannot replay numbers its rows from there on, and keeps
  // what its parser had learnt.
  virtual void resume(const Bookmark& bookmark, RowBatch& batch) = 0;
  // A checkpoint with this bookmark is on disk.
  virtual void commit(const Bookmark& /*bookmark*/) {}

  // How often `file` has become another. The `read` in which it does gives no rows, and no earlier
  // bookmark is sure to be good after it.
  virtual std::uint64_t rotations() const { return 0; }
  // If `file` has been copied and truncated, makes it that copy and returns true.
  virtual bool turn_to_copy() { return false; }
  // Before `resume`. If its file was rotated after the bookmark was made, turns back to the old one
  // and returns true. That one `matches`, and was `modified` then or later, in nanoseconds.
  virtual bool turn_back(const Bookmark& /*bookmark*/, std::int64_t /*modified*/,
                         const std::function<bool(const File&)>& /*matches*/) {
    return false;
  }

  // The partitions that its location has gained, in order. The caller must keep asking one of the
  // location's inputs, as they hold newer rows back until then.
  virtual std::vector<std::unique_ptr<Input>> take_new_partitions() { return {}; }
};

}  // namespace hw::connectors
