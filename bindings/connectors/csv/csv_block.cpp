#include "bindings/connectors/csv/csv_block.hpp"

#include <algorithm>
#include <utility>

#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

// A block and its separators stay in the first-level cache while the columns are converted.
constexpr std::size_t kLargestBlock = 16 << 10;
constexpr std::size_t kSmallestBlock = 256;

}  // namespace

CsvBlockReader::CsvBlockReader(const CsvLayout& layout, CellParser& cells)
    : layout_(layout), cells_(cells), block_size_(kLargestBlock), places_(1 + kLargestBlock + 64) {
  places_[0] = -1;
}

bool CsvBlockReader::read(LineBuffer& text, RowBatch& batch) {
  std::string_view block = text.lines().substr(0, std::min(block_size_, batch.room() * row_size_));
  const auto [quote, escape] = layout_.dialect.quoting;
  if (escape) block = block.substr(0, block.find(*escape));
  block = block.substr(0, block.rfind('\n') + 1);
  if (block.empty()) {
    block_size_ = std::min(2 * block_size_, kLargestBlock);
    row_size_ = std::min(2 * row_size_, kLargestBlock);
    return false;
  }
  text_ = block.data();
  found_ = scan_.find_separators(block, layout_.dialect.delimiter, quote.value_or(0), &places_[1]);
  found_.has_quotes &= quote.has_value();
  stride_ = layout_.width + (block.ends_with("\r\n") ? 1 : 0);

  std::size_t rows = count_regular_rows(std::min(found_.count / stride_, batch.room()));
  for (std::size_t column = 0; column < layout_.positions.size(); ++column) {
    rows = read_column(column, rows, batch);
  }
  const std::size_t bytes = places_[rows * stride_] + 1;
  batch.keep(rows, batch.next_number(), text.line());
  text.consume(bytes, rows);

  // Work on the rest of a block is wasted, so blocks shrink where other rows are common.
  const bool finished = bytes == block.size() || batch.room() == 0;
  block_size_ = std::clamp(2 * (finished ? block_size_ : bytes), kSmallestBlock, kLargestBlock);
  if (rows > 0) row_size_ = bytes / rows + 1;
  return finished;
}

std::size_t CsvBlockReader::count_regular_rows(std::size_t most) const {
  // If line ends lie where they should, and there are no others, every row is regular.
  const bool crlf = stride_ > layout_.width;
  const std::size_t all = found_.count / stride_;
  if (!found_.has_quotes && found_.line_ends == (crlf ? 2 * all : all)) {
    int differences = 0;
    const std::int32_t* const last = &places_[all * stride_];
    for (const std::int32_t* end = last; end != places_.data(); end -= stride_) {
      differences |= text_[*end] ^ '\n';
    }
    for (const std::int32_t* end = last; crlf && end != places_.data(); end -= stride_) {
      differences |= text_[*end - 1] ^ '\r';
    }
    if (differences == 0) return most;
  }

  std::size_t row = 0;
  while (row < most && is_regular(row)) ++row;
  return row;
}

bool CsvBlockReader::is_regular(std::size_t row) const {
  const CellPlaces cells{text_, &places_[row * stride_], 1};
  for (std::size_t position = 0; position < layout_.width; ++position) {
    const std::string_view cell = cells[position];
    if (is_quoted(cell) && cell.find(cell[0], 1) != cell.size() - 1) return false;
    if (position + 1 < layout_.width && *cell.end() != layout_.dialect.delimiter) return false;
  }
  const char* const end = cells[layout_.width - 1].end();
  return stride_ > layout_.width ? end[0] == '\r' && end[1] == '\n' : *end == '\n';
}

std::string_view CsvBlockReader::unquoted(std::string_view cell) const {
  return is_quoted(cell) ? cell.substr(1, cell.size() - 2) : cell;
}

std::size_t CsvBlockReader::read_column(std::size_t column, std::size_t rows, RowBatch& batch) {
  const CellPlaces places{text_, &places_[layout_.positions[column]], stride_};
  ColumnCells& cells = batch.column(column);
  if (cells.type() == HEADWATER_BIGINT || cells.type() == HEADWATER_TIMESTAMP) {
    return read_integers(column, places, rows, batch);
  }
  if (cells.type() == HEADWATER_TEXT && !cells_.table().columns[column].is_json)
    return read_texts(column, places, rows, batch);
  const std::size_t first = batch.size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (!cells_.parse(unquoted(places[row]), column, batch, first + row)) return row;
  }
  return rows;
}

std::size_t CsvBlockReader::read_texts(std::size_t column, CellPlaces places, std::size_t rows,
                                       RowBatch& batch) {
  ColumnCells& cells = batch.column(column);
  const std::string_view null_text = cells_.table().null_text;
  const std::size_t first = batch.size();
  const bool is_ascii = found_.is_ascii;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view cell = unquoted(places[row]);
    if (cell.empty() || cell == null_text) {
      cells.set_null(first + row);
    } else if (is_ascii || is_utf8(cell)) {
      cells.set_padded_text(first + row, cell);
    } else {
      return row;
    }
  }
  return rows;
}

std::size_t CsvBlockReader::read_integers(std::size_t column, CellPlaces places, std::size_t rows,
                                          RowBatch& batch) {
  ColumnCells& cells = batch.column(column);
  const std::size_t first = batch.size();
  std::int64_t* const values = cells.integers() + first;
  const bool is_time = cells.type() == HEADWATER_TIMESTAMP;
  const std::int64_t scale = is_time ? cells_.times(column).scale() : 1;
  const std::int64_t latest = kLatestTime / std::max<std::int64_t>(scale, 1);

  for (std::size_t row = 0; row < rows;) {
    const auto [stop, has_empty] =
        scale == 0 ? DigitsRead{row, false} : scan_.read_digits(places, row, rows, values);
    if (has_empty && std::cmp_equal(column, cells_.table().time_column)) {
      for (std::size_t at = row; at < std::min(stop, rows); ++at) {
        if (places[at].empty()) rows = at;
      }
    } else if (has_empty) {
      std::uint8_t* const nulls = cells.nulls(first, stop);
      for (std::size_t at = row; at < stop; ++at) nulls[at] = places[at].empty();
    }
    if (!is_time) row = stop;
    for (const std::size_t end = std::min(stop, rows); row < end; ++row) {
      if (values[row] > latest) return row;
      values[row] *= scale;
    }

    // Other spellings come one by one.
    for (const std::size_t end = std::min(rows, row + (is_time ? 64 : 4)); row < end; ++row) {
      if (!cells_.parse(unquoted(places[row]), column, batch, first + row)) return row;
    }
  }
  return rows;
}

}  // namespace hw::connectors
