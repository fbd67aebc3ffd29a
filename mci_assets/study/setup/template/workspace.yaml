load_from:
  - python_module:
      module_name: mci_assets.definitions
      working_directory: .
      location_name: study
