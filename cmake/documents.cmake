penstock_use_headers(libxml-2.0 libzip xlsxwriter)
