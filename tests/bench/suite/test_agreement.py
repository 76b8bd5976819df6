"""The figures mean nothing unless a wrong answer would have been caught."""

import unittest

from agreement import digest, read_command_csv, read_lines, require_agreement
from harness import Failure

RIGHT = ["a,60;1 2\n", "b,60;3\n"]


def compare(results, has_lineage=True):
    digests = {"right": digest(read_lines(RIGHT), True), "other": digest(results, has_lineage)}
    require_agreement("trial", digests)


class AgreementTest(unittest.TestCase):
    def test_order_and_spelling_do_not_matter(self):
        compare(read_lines(["b,60;[3]\n", "a,60;[2, 1]\n"]))
        compare(read_lines(["b,60\n", "a,60\n"]), has_lineage=False)
        csv = [
            "result_id,result_time,key,end,result_inputs\n",
            "result:1,1970-01-01T00:00:59Z,a,1970-01-01T00:01:00Z,t:1 t:2\n",
            "result:2,1970-01-01T00:00:59Z,b,1970-01-01T00:01:00Z,t:3\n",
        ]
        compare(read_command_csv(csv, "t"))

    def test_each_kind_of_difference_is_caught(self):
        for aspect, lines in (
            ("count", RIGHT[:1]),
            ("count", RIGHT * 3),
            ("values", ["a,60;1 2\n", "b,61;3\n"]),
            ("inputs", ["a,60;1\n", "b,60;2 3\n"]),
            ("inputs", ["a,60;1 2 2\n", "b,60;3\n"]),
            ("inputs", ["a,60\n", "b,60\n"]),
        ):
            with self.subTest(lines), self.assertRaisesRegex(Failure, aspect):
                compare(read_lines(lines))

    def test_no_results_are_no_agreement(self):
        with self.assertRaisesRegex(Failure, "no results"):
            require_agreement("trial", {"one": digest([], True), "other": digest([], True)})


if __name__ == "__main__":
    unittest.main()
