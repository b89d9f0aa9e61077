import pytest

from site_generator.statements import statement


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("\ufeff# Title\r\n\r\n### Deep\r\n", "<h3>Deep</h3>"),
        ("# In\n# Out", "<h3>In</h3>\n<h3>Out</h3>"),
        ("[a](javascript:alert(1)) <b onclick=x>", "<p>[a](javascript:alert(1)) &lt;b onclick=x&gt;</p>"),
        ("[a](src/a.py) [b](//example.org) ![c](data:image/png;base64,AA)", "<p>a b [c]</p>"),
        (
            r"$a_i \le 10^{9*k}$",
            '<p><span class="maths"><i>a</i><sub><i>i</i></sub> ≤ 10<sup>9*<i>k</i></sup></span></p>',
        ),
        (r"$\text{<b>} \frac{1}{2}$", '<p><span class="maths">&lt;b&gt; (1)/(2)</span></p>'),
        (r"$\binom{n}{k}$, $5 or $6, `$a$`", "<p><code>\\binom{n}{k}</code>, $5 or $6, <code>$a$</code></p>"),
        ("[![c](https://example.org/c.png)](x)", "<p>[c]</p>"),
        (
            "<https://example.org>",
            '<p><a href="https://example.org" target="_top" rel="noreferrer">https://example.org</a></p>',
        ),
    ],
)
def test_statements_load_and_run_nothing(markdown, html):
    assert statement(markdown).strip() == html
