from svmcli.cli.main import run

run()
