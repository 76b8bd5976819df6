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

bool CsvBlockReader::read(TextFile& text, RowBatch& batch) {
  std::string_view block = text.lines().substr(0, std::min(block_size_, batch.room() * row_size_));
  block = block.substr(0, block.rfind('\n') + 1);
  if (block.empty()) {
    block_size_ = std::min(2 * block_size_, kLargestBlock);
    row_size_ = std::min(2 * row_size_, kLargestBlock);
    return false;
  }
  text_ = block.data();
  found_ = scan_.find_separators(block, layout_.delimiter, &places_[1]);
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
  bool regular = !found_.has_quotes && found_.line_ends == (crlf ? 2 * all : all);
  for (std::size_t row = 1; regular && row <= all; ++row) {
    const char* const end = text_ + places_[row * stride_];
    regular = *end == '\n' && (!crlf || end[-1] == '\r');
  }
  if (regular) return most;

  std::size_t row = 0;
  while (row < most && is_regular(row)) ++row;
  return row;
}

bool CsvBlockReader::is_regular(std::size_t row) const {
  const CellPlaces cells{text_, &places_[row * stride_], 1};
  for (std::size_t position = 0; position < layout_.width; ++position) {
    const std::string_view cell = cells[position];
    if (cell.starts_with('"') && cell.find('"', 1) != cell.size() - 1) return false;
    if (position + 1 < layout_.width && *cell.end() != layout_.delimiter) return false;
  }
  const char* const end = cells[layout_.width - 1].end();
  return stride_ > layout_.width ? end[0] == '\r' && end[1] == '\n' : *end == '\n';
}

std::string_view CsvBlockReader::unquoted(std::string_view cell) const {
  return found_.has_quotes && cell.starts_with('"') ? cell.substr(1, cell.size() - 2) : cell;
}

std::size_t CsvBlockReader::read_column(std::size_t column, std::size_t rows, RowBatch& batch) {
  const CellPlaces places{text_, &places_[layout_.positions[column]], stride_};
  ColumnCells& cells = batch.column(column);
  if (cells.type() == HEADWATER_BIGINT || cells.type() == HEADWATER_TIMESTAMP) {
    return read_integers(column, places, rows, batch);
  }
  const bool is_plain_text =
      cells.type() == HEADWATER_TEXT && found_.is_ascii && cells_.table().null_text.empty();
  const std::size_t first = batch.size();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view cell = unquoted(places[row]);
    if (is_plain_text && !cell.empty()) {
      cells.set_text(first + row, cell);
    } else if (!cells_.parse(cell, column, batch, first + row)) {
      return row;
    }
  }
  return rows;
}

std::size_t CsvBlockReader::read_integers(std::size_t column, CellPlaces places, std::size_t rows,
                                          RowBatch& batch) {
  const std::size_t first = batch.size();
  std::int64_t* const values = batch.column(column).integers() + first;
  const bool is_time = batch.column(column).type() == HEADWATER_TIMESTAMP;
  const std::int64_t scale = is_time ? cells_.times().scale() : 1;
  const std::int64_t latest = kLatestTime / std::max<std::int64_t>(scale, 1);

  for (std::size_t row = 0; row < rows;) {
    const std::size_t stop = scale == 0 ? row : scan_.read_digits(places, row, rows, values);
    if (!is_time) row = stop;
    for (; row < stop; ++row) {
      if (values[row] > latest) return row;
      values[row] *= scale;
    }

    // Other spellings come one by one. Times often repeat, and comparing is cheaper than parsing.
    std::string_view previous;
    const std::size_t end = std::min(rows, row + (is_time ? 64 : 4));
    for (; row < end; ++row) {
      const std::string_view cell = unquoted(places[row]);
      if (!previous.empty() && cell == previous) {
        values[row] = values[row - 1];
      } else if (cells_.parse(cell, column, batch, first + row)) {
        if (std::cmp_equal(column, cells_.table().time_column)) previous = cell;
      } else {
        return row;
      }
    }
  }
  return rows;
}

}  // namespace hw::connectors
