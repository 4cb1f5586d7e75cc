import gc


def main() -> None:
    gc.disable()  # while the command line loads, which then says when to collect
    from .shell import cli  # pyright: ignore[reportMissingImports]

    cli.main()


if __name__ == "__main__":
    main()
