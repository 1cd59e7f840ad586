penstock_link(libpcre2-8)
penstock_use_headers(libcrypto)
