from hypothesis import strategies as st


@st.composite
def damaged(draw, content):
    """`content` with a few stretches cut out, overwritten or added."""
    scraps = st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"=", b",", b";", b"[", b"-", b"9" * 30, b"nan"])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(scraps) + content[start + draw(st.sampled_from([0, 1, 4, 40, 10**6])) :]
    return content
