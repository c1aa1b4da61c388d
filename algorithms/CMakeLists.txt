topocoll_layer(algorithms topocoll_topology Boost::headers fmt::fmt)
