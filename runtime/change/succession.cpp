#include "runtime/change/succession.hpp"

#include "runtime/change/meaning.hpp"

namespace hw::change {
namespace {

using namespace engine;

const Stream* find_stream(const plan::Plan& plan, const Stream& like) {
  const auto found = std::ranges::find(plan.streams, like.name, &Stream::name);
  return found != plan.streams.end() && found->kind == like.kind ? &*found : nullptr;
}

// The tables of `plan` with these columns that `other` lacks.
std::vector<const Stream*> tables_only_in(const plan::Plan& plan, const plan::Plan& other,
                                          const Stream& like) {
  std::vector<const Stream*> found;
  for (const Stream& stream : plan.streams) {
    if (stream.kind == StreamKind::table && stream.columns == like.columns &&
        find_stream(other, stream) == nullptr)
      found.push_back(&stream);
  }
  return found;
}

std::string with_inputs(const sql::BoundQuery& query, std::size_t node,
                        const std::vector<std::size_t>& rows) {
  std::string meaning = meaning_of_state(query, node);
  for (const std::size_t input : query.plan.nodes[node].inputs)
    meaning += fmt::format(" {}", rows[input]);
  return meaning;
}

}  // namespace

const Stream* old_table(const plan::Plan& old, const plan::Plan& changed, const Stream& table) {
  const Stream* found = find_stream(old, table);
  if (const auto gone = tables_only_in(old, changed, table);
      found == nullptr && gone.size() == 1 && tables_only_in(changed, old, table).size() == 1) {
    found = gone[0];
  }
  return found != nullptr && (found->time_column < 0) == (table.time_column < 0) ? found : nullptr;
}

// A lookup table gives its rows only once. So if a new operator reads one, it must be loaded again,
// and its other readers lose their state too.
Succession::Succession(const sql::BoundQuery& old, const sql::BoundQuery& changed,
                       std::set<std::string> reloaded)
    : old_(old), new_(changed) {
  const std::vector<plan::PlanNode>& nodes = changed.plan.nodes;
  for (std::size_t known = SIZE_MAX; std::exchange(known, reloaded.size()) != reloaded.size();) {
    match(reloaded);
    std::vector<bool> is_wanted(nodes.size());
    for (std::size_t node = nodes.size(); node-- > 0;) {
      const Stream& stream = changed.plan.streams[nodes[node].stream];
      if (is_wanted[node] && nodes[node].inputs.empty() && stream.time_column < 0)
        reloaded.insert(stream.name);
      const bool is_new = has_state(nodes[node]) && !kept_[node];
      for (const std::size_t input : nodes[node].inputs) {
        if ((is_new || is_wanted[node]) && is_of_lookups(changed.plan, input))
          is_wanted[input] = true;
      }
    }
  }
}

// The rows of an operator with state are known by which old operator it is. So even where two mean
// the same, the ancestors of whatever is kept are kept too.
void Succession::match(const std::set<std::string>& reloaded) {
  const sql::BoundQuery& old = old_;
  const sql::BoundQuery& changed = new_;
  kept_.assign(changed.plan.nodes.size(), std::nullopt);
  old_rows_.clear();
  new_rows_.clear();
  std::map<std::string, std::size_t> numbers;
  const auto add_rows = [&](const sql::BoundQuery& query, std::vector<std::size_t>& rows,
                            const std::string& identity) {
    const std::size_t node = rows.size();
    const std::string output = meaning_of_output(query, node);
    rows.push_back(output.empty()
                       ? rows[query.plan.nodes[node].inputs[0]]
                       : numbers.emplace(identity + ';' + output, numbers.size()).first->second);
  };
  const auto has_identity = [](const plan::PlanNode& node) {
    return node.inputs.empty() || has_state(node);
  };

  std::multimap<std::string, std::size_t> unclaimed;
  for (std::size_t node = 0; node < old.plan.nodes.size(); ++node) {
    const std::string meaning = with_inputs(old, node, old_rows_);
    if (has_state(old.plan.nodes[node])) unclaimed.emplace(meaning, node);
    add_rows(old, old_rows_,
             has_identity(old.plan.nodes[node]) ? fmt::format("old {}", node) : meaning);
  }
  for (std::size_t node = 0; node < kept_.size(); ++node) {
    const plan::PlanNode& own = changed.plan.nodes[node];
    const std::string meaning = with_inputs(changed, node, new_rows_);
    if (own.inputs.empty()) {
      const Stream& table = changed.plan.streams[own.stream];
      const Stream* before = old_table(old.plan, changed.plan, table);
      if (before != nullptr && !reloaded.contains(table.name) &&
          meaning_of_state(old, old.node_of(*before)) == meaning)
        kept_[node] = old.node_of(*before);
    } else if (const auto found = unclaimed.lower_bound(meaning);
               found != unclaimed.end() && found->first == meaning) {
      kept_[node] = unclaimed.extract(found).mapped();
    }
    add_rows(changed, new_rows_,
             !has_identity(own) ? meaning
             : kept_[node]      ? fmt::format("old {}", *kept_[node])
                                : fmt::format("new {}", node));
  }
}

const Stream* Succession::old_output(const Stream& output) const {
  if (const Stream* named = find_stream(old_.plan, output)) return named;
  for (const Stream& stream : old_.plan.streams) {
    if (stream.kind == StreamKind::output && find_stream(new_.plan, stream) == nullptr &&
        old_rows_[old_.node_of(stream)] == new_rows_[new_.node_of(output)]) {
      return &stream;
    }
  }
  return nullptr;
}

void Succession::transfer(Executor& from, Executor& to) const {
  for (Table* table : to.dataflow().tables()) {
    const Stream* before = old_table(old_.plan, new_.plan, table->stream());
    if (before == nullptr || (table->is_lookup() && !keeps_state(table->index()))) continue;
    table->go_on_from(from.table_of({.table = before->index}));
  }
  to.adopt_partitions();

  std::map<std::tuple<std::size_t, bool, std::uint32_t>, Store*> old_stores;
  for (Store& store : from.context().ancestry.stores())
    old_stores[{store.node(), store.is_helper(), store.partition}] = &store;
  std::vector<Store*> saved;
  std::vector<Store*> loaded;
  for (Store* store : stores_by_rank(to.context().ancestry)) {
    const std::optional<std::size_t> node = kept_[store->node()];
    if (!node || (!store->is_helper() && old_rows_[*node] != new_rows_[store->node()])) continue;
    saved.push_back(old_stores.at({*node, store->is_helper(), store->partition}));
    loaded.push_back(store);
  }

  Saver saver(from.context().ancestry);
  saver.stored_rows(saved);
  std::vector<Operator*> kept;
  for (std::size_t node = 0; node < kept_.size(); ++node) {
    if (!kept_[node] || !has_state(new_.plan.nodes[node])) continue;
    from.dataflow().at(*kept_[node]).save(saver);
    kept.push_back(&to.dataflow().at(node));
  }
  Loader loader({saver.output().data(), saver.output().size()}, to.context().ancestry);
  loader.stored_rows(loaded);
  for (Operator* op : kept) op->load(loader);
  loader.finish();
}

}  // namespace hw::change
