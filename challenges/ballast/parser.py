from algobattle.parser import Parser


def numbers(rows):
    """Of a single row. Anything else gives none, which the verifier turns down."""
    if len(rows) == 1 and all(word.isdecimal() and len(word) < 20 for word in rows[0]):
        return [int(word) for word in rows[0]]
    return []


class BallastParser(Parser):
    def split_into_instance_and_solution(self, rows):
        return rows[:1], rows[1:]

    def parse_instance(self, rows, size):
        return numbers(rows)

    def parse_solution(self, rows, size):
        return numbers(rows)

    def postprocess_instance(self, weights, size):
        """Whatever is returned here is what the solver reads. Strip any hints."""
        return weights

    def encode(self, weights):
        return super().encode([weights])
