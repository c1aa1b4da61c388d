topocoll_layer(api topocoll_runtime)
