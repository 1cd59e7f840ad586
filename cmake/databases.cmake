penstock_use_headers(odbc)
