penstock_link(libzstd liblz4 libisal)
penstock_use_headers(snappy libbrotlidec)
