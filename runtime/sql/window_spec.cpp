#include "runtime/sql/window_spec.hpp"

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/sql/literals.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/advice.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Kind = tree::Expr::Kind;

// The arguments of a window, in order.
struct WindowArguments {
  tree::Exprs given;
  const tree::Expr* zone = nullptr;
};

std::size_t count_lengths(std::string_view window) {
  return is_among(window, "hop cumulate") ? 2 : 1;
}

WindowArguments put_in_order(const tree::Expr& call, bool is_flink) {
  const std::string_view window = call.text;
  std::vector<std::string_view> names{"data", "timecol"};
  if (count_lengths(window) == 2) names.push_back(window == "hop" ? "slide" : "step");
  names.insert(names.end(), {window == "session" ? "gap" : "size", "offset"});
  WindowArguments arguments;
  for (const tree::Expr* argument : call.operands) {
    const std::size_t place = std::ranges::find(names, ascii_lower(argument->text)) - names.begin();
    if (argument->kind != Kind::named) {
      arguments.given.push_back(argument);
    } else if (is_flink && place < names.size()) {
      arguments.given.resize(std::max(arguments.given.size(), place + 1));
      arguments.given[place] = argument->operands[0];
    } else if (window == "session") {
      refuse(argument->location, "SESSION takes no time zone or other named argument");
    } else if (argument->text == "time_zone" && argument->operands[0]->kind == Kind::string &&
               !argument->operands[0]->text.empty()) {
      arguments.zone = argument;
    } else {
      refuse(argument->location,
             "the only named argument is time_zone => 'Europe/Berlin', or the like");
    }
  }
  if (arguments.given.size() < 3 || std::ranges::count(arguments.given, nullptr) != 0) {
    refuse(call.location, "{} has the wrong number of arguments; {}", window, kWindowAdvice);
  }
  return arguments;
}

WindowLength bind_length(const Binder& binder, const tree::Expr& node) {
  const BoundExprPtr length = as_interval(binder.bind(node));
  if (length->is_value() && length->number > 0) {
    if (length->type == kMonths && length->number <= kLongestDuration / (30 * kDay))
      return {.months = length->number};
    if (length->type == kInterval && length->number <= kLongestDuration) return {length->number};
  }
  refuse(length->location, "write a length above zero here, such as INTERVAL '10 minutes'");
}

Duration bind_offset(const Binder& binder, const tree::Expr& node) {
  const BoundExprPtr offset = as_interval(binder.bind(node));
  if (offset->is_value() && offset->type == kInterval && offset->number >= -kLongestDuration &&
      offset->number <= kLongestDuration)
    return offset->number;
  refuse(offset->location, "a window's offset is a fixed length, such as INTERVAL '5 hours'");
}

std::string describe_length(WindowLength length) {
  return length.months == 0
             ? format_duration(length.fixed)
             : fmt::format("{} month{}", length.months, length.months == 1 ? "" : "s");
}

WindowSpec bind_session(WindowLength gap, bool is_flink, SqlLocation location) {
  if (gap.months != 0)
    refuse(location, "a session's gap is a fixed length, such as INTERVAL '30 days'");
  // In Flink, rows that are exactly the gap apart share a session.
  const Duration overhang = is_flink ? 1 : 0;
  return {plan::Session{gap.fixed + overhang}, location,
          "SESSION with a gap of " + describe_length(gap), is_flink ? kMillisecond : 1, overhang};
}

// `lengths` are the arguments after the time column.
WindowSpec bind_shape(const Binder& binder, std::string_view name,
                      std::span<const tree::Expr* const> lengths, const tree::Expr* written_zone,
                      SqlLocation location) {
  const std::size_t count = count_lengths(name);
  if (lengths.size() < count || lengths.size() > count + (name == "session" ? 0 : 1)) {
    refuse(location, "{} has the wrong number of arguments; {}", name, kWindowAdvice);
  }
  const WindowLength slide = bind_length(binder, *lengths[0]);
  const WindowLength size = bind_length(binder, *lengths[count - 1]);
  if (name == "session") return bind_session(size, binder.is_flink(), location);
  const Duration offset = lengths.size() > count ? bind_offset(binder, *lengths.back()) : 0;
  if ((size.at_most() - 1) / slide.at_most() >= kMaxWindowsPerRow) {
    refuse(location,
           "a row would lie in more than {} windows; use a longer slide or a smaller size",
           kMaxWindowsPerRow);
  }
  std::string zone = written_zone != nullptr ? written_zone->operands[0]->text : "";
  // SET timezone applies to the windows that can be aligned to midnight.
  if (zone.empty() && (slide.fixed % kDay == 0 || kDay % slide.fixed == 0))
    zone = binder.catalog.settings.time_zone;
  std::string description =
      name == "tumble" ? "TUMBLE of " + describe_length(size)
                       : fmt::format("{} of {} every {}", name == "hop" ? "HOP" : "CUMULATE",
                                     describe_length(size), describe_length(slide));
  if (offset != 0) description += " offset by " + format_duration(offset);
  if (!zone.empty()) description += " in " + zone;
  try {
    return {name == "cumulate" ? WindowGrid::cumulating(slide, size, zone, offset)
                               : WindowGrid(slide, size, zone, offset),
            location, description,
            binder.is_flink() && slide.at_most() >= kMillisecond && size.at_most() >= kMillisecond
                ? kMillisecond
                : 1};
  } catch (const Error& error) {
    refuse(written_zone != nullptr ? written_zone->location : location, "{}", error.what());
  }
}

FromItem bind_input(Catalog& catalog, const tree::Expr& input) {
  if ((input.kind == Kind::column || input.kind == Kind::table_argument) &&
      input.names.size() == 1) {
    return bind_item(catalog, {.location = input.names[0].location, .name = input.names[0]});
  }
  if (input.kind != Kind::subquery)
    refuse(input.location, "write a table, a view or (SELECT ...) here");
  return bind_item(
      catalog,
      {.kind = tree::TableRef::Kind::subquery, .location = input.location, .query = input.query});
}

BoundExprPtr bind_time(const Binder& binder, const FromItem& input, const tree::Expr& node) {
  const bool is_descriptor = node.kind == Kind::call && node.text == "descriptor";
  if (is_descriptor && (!binder.is_flink() || node.operands.size() != 1)) {
    refuse(node.location, "a window takes no DESCRIPTOR; {}", kWindowAdvice);
  }
  BoundExprPtr time = binder.bind(is_descriptor ? *node.operands[0] : node);
  require_time(time->kind == ExprKind::column
                   ? input.relation.columns[time->number - input.first_column].timing
                   : Timing::none(),
               *time, "a window");
  return time;
}

}  // namespace

bool is_window_name(std::string_view name) { return is_among(name, "tumble hop cumulate session"); }

FromItem bind_window(Catalog& catalog, const tree::TableRef& written) {
  const tree::Expr& call = *written.function;
  const auto [arguments, zone] = put_in_order(call, catalog.settings.dialect == Dialect::flink);
  if (written.has_ordinality || !written.alias.columns.empty() || call.call->is_distinct ||
      !call.call->order.empty()) {
    refuse(call.location, "a window takes only its arguments and an alias; {}", kWindowAdvice);
  }
  FromItem from = bind_input(catalog, *arguments[0]);
  const Binder binder{from.scope, catalog};
  const BoundExprPtr time = bind_time(binder, from, *arguments[1]);
  WindowSpec shape =
      bind_shape(binder, call.text, std::span(arguments).subspan(2), zone, call.location);
  if (call.text == "session" && arguments[0]->kind == Kind::table_argument) {
    shape.partition.emplace();
    for (const BoundExprPtr& key : binder.bind_all(arguments[0]->operands))
      shape.partition->push_back(key->number);
  }
  const auto window_spec = std::make_shared<const WindowSpec>(std::move(shape));
  from.window_specs.push_back(window_spec);
  const std::string qualifier =
      written.alias.name.text.empty() ? from.scope.front().qualifier : written.alias.name.text;
  for (const WindowColumn window_column :
       {WindowColumn::start, WindowColumn::end, WindowColumn::time}) {
    const BoundExprPtr expr = make_window_column(window_column, window_spec, time);
    std::erase_if(from.scope, [&](const ScopeColumn& older) { return older.column == expr->text; });
    from.scope.push_back({"", expr->text, expr});
  }
  for (ScopeColumn& column : from.scope) column.qualifier = qualifier;
  return from;
}

bool is_group_window_function(std::string_view name) {
  const std::size_t end = std::min(name.find('_'), name.size());
  return is_window_name(name.substr(0, end)) &&
         (end == name.size() || is_among(name.substr(end + 1), "start end rowtime proctime"));
}

BoundExprPtr bind_group_window(const FunctionCall& call) {
  if (!call.binder.is_flink())
    refuse(call.location(), "{} is not a function here; {}", call.name(), kWindowAdvice);
  call.expect_arguments(2, 4);
  const tree::Exprs& arguments = call.written.operands;
  const BoundExprPtr time = call.binder.bind(*arguments[0]);
  const std::string name = call.name().substr(0, call.name().find('_'));
  WindowSpec shape =
      bind_shape(call.binder, name, std::span(arguments).subspan(1), nullptr, call.location());
  return make_window_column(WindowColumn::start,
                            std::make_shared<const WindowSpec>(std::move(shape)), time);
}

BoundExprPtr bind_group_window_column(const FunctionCall& call) {
  const BoundExprPtr named = bind_group_window(call);
  const BoundExprPtr& grouped = call.binder.group_window;
  if (!grouped || named->window_spec->description != grouped->window_spec->description ||
      !same_expr(*named->children[0], *grouped->children[0])) {
    refuse(call.location(), "{} needs a GROUP BY on the same window, with the same arguments",
           call.name());
  }
  if (call.name().ends_with("_proctime"))
    return make_constant(kProcessingTime, {}, call.location());
  const WindowColumn column = call.name().ends_with("_end")       ? WindowColumn::end
                              : call.name().ends_with("_rowtime") ? WindowColumn::time
                                                                  : WindowColumn::start;
  return moved_to(make_window_column(column, grouped->window_spec, grouped->children[0]),
                  call.location());
}

}  // namespace hw::sql
