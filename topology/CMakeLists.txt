topocoll_layer(topology Boost::headers fmt::fmt PkgConfig::hwloc yaml-cpp)
