security:
  # Any other variable's value is masked in records and logs.
  public_env: [DESK_URL]

  # Pipelines can run only these scripts, and only while their checksums match.
  shell_steps:
    enabled: true
    scripts_dir: ./scripts
    allowed:
      - name: measure
        path: measure.sh
        sha256: 573f23d9b3500fadd86d60ba12f54cbc14fd6975e916d13f6d5eff3ffff47c00
        env: { PATH: "/usr/bin:/bin:/usr/sbin:/sbin" }
      - name: largest-processes
        path: largest-processes.sh
        sha256: 92cdc052581a8d27dcc6c8a1eed58f5c4dc48fadaf037a8da01a269f1a55474c
        env: { PATH: "/usr/bin:/bin" }
