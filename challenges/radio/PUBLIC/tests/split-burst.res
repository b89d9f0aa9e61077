#9 text "a~b"
