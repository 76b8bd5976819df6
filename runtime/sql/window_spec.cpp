#include "runtime/sql/window_spec.hpp"

#include "runtime/base/error.hpp"
#include "runtime/sql/limits.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

Duration bind_length(const Binder& binder, const ParseNode& node) {
  const BoundExprPtr length = binder.bind(node);
  const Duration micros = length->is_value() && (length->is_untyped || length->type == kInterval)
                              ? cast(length, kInterval, length->location)->number
                              : 0;
  if (micros <= 0 || micros > kLongestDuration) {
    refuse(location_of(node),
           "write a fixed length above zero here, such as INTERVAL '10 minutes'");
  }
  return micros;
}

std::string bind_zone(const Binder& binder, const PgQuery__NamedArgExpr& argument,
                      bool is_session) {
  if (is_session) refuse(argument.location, "SESSION takes no time zone or other named argument");
  const BoundExprPtr zone = binder.bind(*argument.arg);
  if (argument.name != std::string_view("time_zone") || !zone->is_untyped || zone->text.empty()) {
    refuse(argument.location,
           "the only named argument is time_zone => 'Europe/Berlin', or the like");
  }
  return zone->text;
}

}  // namespace

WindowSpec bind_shape(const Binder& binder, std::string_view name, ParseNodes arguments,
                      SqlLocation location) {
  std::string zone;
  SqlLocation zone_location = location;
  if (arguments.back()->node_case == PG_QUERY__NODE__NODE_NAMED_ARG_EXPR) {
    zone = bind_zone(binder, *arguments.back()->named_arg_expr, name == "session");
    zone_location = location_of(*arguments.back());
    arguments = arguments.first(arguments.size() - 1);
  }
  if (arguments.size() != (name == "hop" ? 2U : 1U)) {
    refuse(location, "{} has the wrong number of arguments; {}", name, kWindowAdvice);
  }
  const Duration slide = bind_length(binder, *arguments.front());
  const Duration size = bind_length(binder, *arguments.back());
  if (name == "session") {
    return {plan::Session{size}, location,
            fmt::format("SESSION with a gap of {}", format_duration(size))};
  }
  if ((size - 1) / slide >= kMaxWindowsPerRow) {
    refuse(location,
           "a row would lie in more than {} windows; use a longer slide or a smaller size",
           kMaxWindowsPerRow);
  }
  // SET timezone applies to the windows that can be aligned to midnight.
  if (zone.empty() && (slide % kDay == 0 || kDay % slide == 0)) {
    zone = binder.catalog.settings.time_zone;
  }
  const std::string description =
      name == "hop"
          ? fmt::format("HOP of {} every {}", format_duration(size), format_duration(slide))
          : fmt::format("TUMBLE of {}", format_duration(size));
  try {
    return {WindowGrid(slide, size, zone), location,
            description + (zone.empty() ? "" : " in " + zone)};
  } catch (const Error& error) {
    refuse(zone_location, "{}", error.what());
  }
}

BoundExprPtr bind_window_time(const Binder& binder, const FromItem& input, const ParseNode& node) {
  if (node.node_case == PG_QUERY__NODE__NODE_FUNC_CALL &&
      name_of(*node.func_call->funcname[0]) == "descriptor") {
    refuse(location_of(node), "a window takes no DESCRIPTOR; {}", kWindowAdvice);
  }
  BoundExprPtr time = binder.bind(node);
  require_time(time->kind == ExprKind::column
                   ? input.relation.columns[time->number - input.first_column].timing
                   : Timing::none(),
               *time, "a window");
  return time;
}

}  // namespace hw::sql
