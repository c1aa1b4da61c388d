topocoll_layer(selection topocoll_algorithms fmt::fmt PkgConfig::toml)
