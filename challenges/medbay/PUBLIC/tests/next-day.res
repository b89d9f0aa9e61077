0 b1 ferrin: given
23 b1 ferrin: only 0 mg left
24 b1 ferrin: given
