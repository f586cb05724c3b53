# From the repository's root: docker build --file docker/Dockerfile --tag formwork .

FROM eclipse-temurin:25-jdk AS build
WORKDIR /build
COPY mvnw pom.xml ./
COPY .mvn .mvn
COPY frontend-templates frontend-templates
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 \
    ./mvnw --batch-mode --no-transfer-progress -Dmaven.test.skip package \
    && java -Djarmode=tools -jar target/formwork.jar extract --layers --destination layers

FROM eclipse-temurin:25-jre
# A new volume takes its owner from this folder.
RUN install --directory --owner=10001 --group=10001 /cache
WORKDIR /app
# The libraries change least often, so a new version of Formwork is a small layer.
COPY --from=build /build/layers/dependencies/ ./
COPY --from=build /build/layers/snapshot-dependencies/ ./
COPY --from=build /build/layers/application/ ./
COPY --chmod=755 config/application-production.yaml docker/is-ready ./

# Only /cache and /tmp are written. The tokenizer unpacks a native library, which could not be
# loaded from a /tmp that is mounted noexec. Weights and the KV cache lie outside the heap.
ENV HF_HOME=/cache/huggingface \
    DJL_CACHE_DIR=/cache/djl \
    JDK_JAVA_OPTIONS=-Xmx1g \
    SPRING_PROFILES_ACTIVE=production
USER 10001:10001
VOLUME /cache
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=2h CMD ["/app/is-ready"]
ENTRYPOINT ["java", "--add-modules=jdk.incubator.vector", "-jar", "formwork.jar"]
