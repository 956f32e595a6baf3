install_data('pmustat.bash', rename: 'pmustat', install_mode: 'rw-r--r--',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('_pmustat', install_mode: 'rw-r--r--',
  install_dir: get_option('datadir') / 'zsh/site-functions')
