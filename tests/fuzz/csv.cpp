// Files of delimited rows, also gzipped or in another encoding.

#include <zlib.h>

#include "tests/fuzz/harness/target.hpp"
#include "tests/fuzz/harness/text_rows.hpp"

namespace hw::fuzz {
namespace {

std::string gzipped(std::string text) {
  std::string packed(text.size() + 64, 0);
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 1, Z_DEFAULT_STRATEGY);
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  require(deflate(&stream, Z_FINISH) == Z_STREAM_END, "the seed is gzipped");
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

Strings seeds() {
  std::string plain = "ts,n,x,s\n";
  for (int row = 1; row < 20; ++row) {
    plain += std::to_string(1'700'000'000 + row) + ',' + std::to_string(row * row) + ",0.5,a\n";
  }
  std::string wide;
  for (const char letter : plain.substr(0, 60)) wide += {letter, '\0'};
  return {
      Reading{}.of(plain),
      Reading{}.of(gzipped(plain) + gzipped("5,6,7,b\n")),
      Reading{.encoding = 2}.of(wide),
      Reading{.encoding = 1}.of("ts|n|x|s\r1|2|3|\xe9\r"),
      Reading{}.of("\xEF\xBB\xBFts,n,x,s\r\n1,2,3,\"a\r\n\"\"b\"\r\n\r\n2,oops,,\r\n3,,NA,\"open"),
      Reading{}.of("A title\n\nS, X, other, N, TS\nb, 1e3, , \"12,000.0\", 2026-01-31 12:00Z\n"),
      Reading{.table = 2}.of("ts;n;x;s\n29.03.2026 02:30:00;1 000;3;a\n1.4.2026 0:0:0;1;0,5;b\n"),
      Reading{.table = 3, .header = 1}.of("2026-10-25T02:30:00.25\t-1\tinf\t-\ttrue\t\\x00ff\n"
                                          "2026-10-25T02:30:00+01:00\t+1\t-.5\té\t0\t\\x\n"),
      Reading{.table = 15, .header = 2}.of("x\nts,n,x,s,device.on,tags.1,\n-1.5,1,NaN,,no,,\n"),
  };
}

void run(std::string_view input) { read_every_way(input, "csv"); }

}  // namespace hw::fuzz
