// Having a run go on from its checkpoint with other SQL.

#pragma once

#include <string_view>

#include "headwater/base.hpp"
#include "headwater/checkpoint.hpp"
#include "headwater/options.hpp"

namespace headwater {

class Change {
 public:
  Change(std::string_view checkpoint, std::string_view sql, const Options& options = {}) {
    headwater_change* made = nullptr;
    check(headwater_change_open(text(checkpoint), text(sql), options.get(), &made));
    handle_.reset(made);
  }

  const headwater_query& old_query() const { return handle_->old_query; }
  std::string_view positions() const { return view(handle_->positions); }
  std::string_view report() const { return view(handle_->report); }
  // Empty if the change can be made.
  std::string_view refusal() const { return view(handle_->refusal); }
  bool is_behind() const { return handle_->is_behind != 0; }
  // Empty for a table that is new.
  std::string_view old_table(std::string_view table) const {
    return view(headwater_change_old_table(handle_.get(), text(table)));
  }

  // Store it in place of the old checkpoint, and restore a pipeline with the new SQL from it.
  Checkpoint apply(std::string_view positions) {
    headwater_checkpoint* made = nullptr;
    check(headwater_change_apply(handle_.get(), text(positions), &made));
    return Checkpoint(made);
  }

 private:
  detail::Owned<headwater_change, headwater_change_free> handle_;
};

}  // namespace headwater
