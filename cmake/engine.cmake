penstock_link(libutf8proc gmp)
penstock_use_headers(libxxhash)
