#include "capi/src/checkpoint.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/options.hpp"
#include "forward/replay/query_change.hpp"
#include "runtime/recovery/checkpoint_file.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

struct Change : headwater_change {
  Change(std::string_view checkpoint, const sql::QueryText& text, const UserFunctions& functions,
         QueryChange::Settings settings)
      : headwater_change(),
        own(checkpoint, text, functions, std::move(settings)),
        lines(own.report()) {
    old_query = {to_c(own.old_query().sql), to_c(name_of(own.old_query().dialect)), kNoTime};
    positions = to_c(own.positions());
    report = to_c(lines);
    refusal = to_c(own.refusal());
    is_behind = own.is_behind() ? 1 : 0;
  }

  QueryChange own;
  std::string lines;
};

}  // namespace

headwater_error* headwater_change_open(headwater_text checkpoint, headwater_text sql,
                                       const headwater_options* options,
                                       headwater_change** change) {
  return guard([&] {
    auto& made = out(change, "change");
    const Options& settings = settings_of(options);
    settings.allow_only({"dialect", "journal", "reread", "start_empty"});
    const std::string_view bytes = bytes_of(checkpoint, "checkpoint");
    const sql::Dialect old =
        engine::query_of_checkpoint(bytes).query.value_or(sql::QueryText()).dialect;
    made = new Change(
        bytes, {std::string(bytes_of(sql, "sql")), dialect_of(options, old)}, functions_of(options),
        {settings.text("journal"), settings.text("reread"), settings.flag("start_empty", false)});
  });
}

void headwater_change_free(headwater_change* change) { delete static_cast<Change*>(change); }

headwater_text headwater_change_old_table(const headwater_change* change, headwater_text table) {
  const Stream* old = nullptr;
  headwater_error_free(guard([&] {
    old = static_cast<const Change&>(required(change, "change"))
              .own.old_table(bytes_of(table, "table"));
  }));
  return old == nullptr ? headwater_text{} : to_c(old->name);
}

headwater_error* headwater_change_apply(headwater_change* change, headwater_text positions,
                                        headwater_checkpoint** checkpoint) {
  return guard([&] {
    auto& made = out(checkpoint, "checkpoint");
    made = new Checkpoint(static_cast<Change&>(required(change, "change"))
                              .own.apply(bytes_of(positions, "positions")));
  });
}
