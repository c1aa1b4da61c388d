topocoll_layer(algorithms topocoll_topology Boost::headers fmt::fmt)
# Ranks on different CPUs must arrive at the same costs, to the last bit.
target_compile_options(topocoll_algorithms PUBLIC -ffp-contract=off)
