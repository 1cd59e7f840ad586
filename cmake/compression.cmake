penstock_link(libisal libzstd)
